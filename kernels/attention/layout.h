// What the planner of attention tells its kernels. Sizes are in tiles unless their names say otherwise.
#pragma once

#include <stdint.h>

enum {
    ATTENTION_CB_QUERIES,  // a pass: [row][depth]
    ATTENTION_CB_KEYS,     // a block: [depth][key], so that matmul_block finds neighbouring keys side by side
    ATTENTION_CB_VALUES,   // a block: [key][value depth]
    ATTENTION_CB_MASK,     // one row of a block
    ATTENTION_CB_OUT,
    // The rest are fp32.
    ATTENTION_CB_ONES,
    ATTENTION_CB_TAIL,     // row 0 is -infinity in the columns that are padding in the last tile of keys, else 0
    ATTENTION_CB_WEIGHTS,  // one row of a block
    ATTENTION_CB_MAXIMA,   // a pass: each query's largest score so far
    ATTENTION_CB_PARTIAL,  // sums of weighted values and of weights, between blocks
};

// Dest holds four fp32 tiles. Beside three tiles of output it has their sum of weights.
enum { ATTENTION_DEST_TILES = 4, ATTENTION_OUT_TILES = ATTENTION_DEST_TILES - 1 };

enum { ATTENTION_NO_MASK, ATTENTION_FULL_MASK, ATTENTION_ROW_MASK };  // the last has one row for all queries

typedef struct {
    uint32_t mask;
} attention_settings;

typedef struct {
    uint32_t tiles;
    uint32_t last_elements;  // 1 to 32: how much of the last tile is not padding
} attention_extent;

typedef struct {
    attention_extent queries, keys, depth, value_depth;
    uint32_t heads;
    uint32_t pass_rows;    // the most rows of queries that share a sweep over the keys
    uint32_t block_keys;   // the most rows of keys and values in a block
    uint32_t scale_first;  // the scale comes before the maximum, as a mask is added or it is not positive
    uint32_t scale;        // fp32 bits
    uint32_t log2_scale;   // fp32 bits: log2(e), times the scale unless that comes first
} attention_shape;

// Where a tensor keeps tile [batch][head][row][column]. A step is 0 along an axis that is broadcast.
typedef struct {
    uint32_t first, batch_step, head_step, row_step;
} attention_pages;

// A core's rows of queries, which may run on into the next heads.
typedef struct {
    uint32_t batch, head, row, rows;
} attention_share;
