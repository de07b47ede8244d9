// What the planner of attention tells its kernels. Sizes are in tiles unless their names say otherwise.
//
// A *unit* is one head of keys and values with all the rows of queries that attend to it. A *team* is a rectangle of
// cores that get a unit's keys and values by multicast; in a *step* each member takes one row. A *pass* is some steps
// that share one sweep over the keys. Keys travel in *chunks*, and a *block* is the chunks whose scores L1 holds.
#pragma once

#include <stdint.h>

enum {
    ATTENTION_CB_QUERIES,  // a pass: [row][depth]
    ATTENTION_CB_KEYS,     // a chunk: [depth][key], so that matmul_block finds neighbouring keys side by side
    ATTENTION_CB_VALUES,   // a chunk: [key][value depth]
    ATTENTION_CB_MASK,     // one row of a chunk
    ATTENTION_CB_OUT,
    // The rest have Dest's format.
    ATTENTION_CB_SCORES,   // a block: [chunk][row][key that the row sees]
    ATTENTION_CB_PEAKS,    // a block: [row][group], the largest scores of each group that Dest held at once
    ATTENTION_CB_MAXIMA,   // a pass: each query's largest score so far
    ATTENTION_CB_FACTORS,  // a pass: what each query's sums of the earlier blocks must be scaled by
    ATTENTION_CB_WEIGHTS,  // one row of a chunk
    ATTENTION_CB_SUMS,     // a pass: [row][value depth, then the weights' own sum]
    ATTENTION_CB_ONES,     // only if precise
    ATTENTION_CBS
};

// The first of each pair counts the members' reports of room, and the second the chunks sent.
enum { ATTENTION_KEY_SEMAPHORES = 0, ATTENTION_VALUE_SEMAPHORES = 2, ATTENTION_SEMAPHORES = 4 };

enum { ATTENTION_NO_MASK, ATTENTION_FULL_MASK, ATTENTION_ROW_MASK };  // the last has one row for all queries

#define ATTENTION_DEST_TILES(precise) ((precise) ? 4U : 8U)
// A tile of scores needs a place in Dest for its mask too.
#define ATTENTION_SCORE_TILES(precise, masked) (ATTENTION_DEST_TILES(precise) / ((masked) ? 2U : 1U))
// Beside them Dest has the tile that they are scaled by.
#define ATTENTION_OUT_TILES(precise) (ATTENTION_DEST_TILES(precise) - 1U)

typedef struct {
    uint32_t precise;  // a 32-bit Dest and an exponential within 1.1e-4; otherwise 16 bits and 3%
    uint32_t mask;
    uint32_t scale_first;  // the scale comes before the maximum, as a mask is added or it is out of the ordinary
    uint32_t exp_scale;    // fp32 bits of what is left for the approximate exponential, which compiles it in
    uint32_t one_format;   // of all CBs, so that no unit is ever configured again
} attention_settings;

typedef struct {
    uint32_t tiles;
    uint32_t last_elements;  // 1 to 32: how much of the last tile is not padding
} attention_extent;

typedef struct {
    attention_extent queries, keys, depth, value_depth;
    uint32_t key_heads, head_group;  // heads of keys in a batch, and heads of queries for each
    uint32_t causal;
    uint32_t team_size, unit_steps;
    uint32_t pass_rows, chunk_keys, block_keys;  // the most of each
    uint32_t row_peaks;                          // in a whole block
    uint32_t scale;                              // fp32 bits
    uint32_t log2_scale;                         // fp32 bits: log2(e), times the scale unless that comes first
} attention_shape;

// Where a tensor keeps tile [batch][head][row][column]. A step is 0 along an axis that is broadcast.
typedef struct {
    uint32_t first, batch_step, head_step, row_step;
} attention_pages;

// A team's steps, which may run on into the next units.
typedef struct {
    uint32_t batch, head, step, steps;
    uint32_t member;
} attention_share;

// Virtual coordinates.
typedef struct {
    uint32_t x, y;
} attention_core;

// The member that multicasts, and the team's corners in the order of its NoC.
typedef struct {
    attention_core sender, first, last;
    uint32_t is_sender;
} attention_team;
