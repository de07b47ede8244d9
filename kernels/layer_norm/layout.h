// What the planner and the kernels of LayerNorm, RMSNorm and split_kcat agree on.
//
// A core works on some tile rows, and on the same run of tile columns in each. It takes them in blocks: every row
// occupies `blocks` x `block` pages of the CBs that hold rows, however many of them are real tiles.
#pragma once

#include "common/column_order.h"

enum {
    TW_NORM_CB_X,
    TW_NORM_CB_RESIDUAL,
    TW_NORM_CB_GATE,  // these three have the part for a data tile in every fourth row, eight to a tile
    TW_NORM_CB_GAMMA,
    TW_NORM_CB_BETA,
    TW_NORM_CB_H,      // in fp32, between the passes
    TW_NORM_CB_STATE,  // the running moments, between the blocks of a streamed row
    TW_NORM_CB_PARTIAL,
    TW_NORM_CB_GATHERED,
    TW_NORM_CB_STATISTICS,
    TW_NORM_CB_ONES,
    TW_NORM_CB_Y = 16,
    TW_NORM_CB_Y_LOW,
    TW_NORM_CB_SUM  // h as an output
};

enum { TW_NORM_SEMAPHORE_VECTORS = 2, TW_NORM_SEMAPHORES };  // the first two are the exchange's
enum { TW_NORM_VECTOR_PARTS = 8, TW_NORM_MOST_FOLLOWERS = 7 };

// The tensors of the reader and of the writer, counted from their first.
enum { TW_NORM_X, TW_NORM_RESIDUAL, TW_NORM_READER_TENSORS };
enum { TW_NORM_GATE, TW_NORM_GAMMA, TW_NORM_BETA, TW_NORM_Y, TW_NORM_SUM, TW_NORM_WRITER_TENSORS };

enum { TW_NORM_LAYER, TW_NORM_RMS, TW_NORM_NONE };

// Compile-time. The masks have a bit for each CB.
typedef struct {
    uint32_t kind;
    uint32_t residual_transposed;
    uint32_t used;       // an absent tensor's CB is not
    uint32_t narrow;     // bf16; the others are fp32
    uint32_t local;      // no transfer fills or empties it: it is the tensor's own shard
    uint32_t fused;      // x, if the compute kernel has made it and pushed it itself
    uint32_t per_batch;  // a vector that differs from one entity to the next
} tw_norm_settings;

// The same on all cores.
typedef struct {
    uint32_t row_tiles;
    uint32_t entity_rows;              // tile rows, of which each entity's last may be short
    uint32_t last_rows, last_columns;  // of the last tile, 1 to 32
    uint32_t block, blocks;
    uint32_t vector_tiles;  // in each vector's CB
    uint32_t streaming;     // a row does not fit L1, and is read once for each pass
    uint32_t paces_writes;  // a core has one write in flight
    uint32_t rows_ahead;    // 1 if, with a fused x, the next row's moments are taken during this one's exchange
    uint32_t members;       // cores that share a row
    uint32_t width, inverse_width_bits, eps_bits;
    tw_column_order order;  // in which a core's tiles count, with a fused x
} tw_norm_shape;

// One core's. The reader's is followed by the members' coordinates, as tw::Exchange takes them.
typedef struct {
    uint32_t first_row, rows, first_tile, tiles;
    uint32_t member;
    uint32_t columns, inverse_columns_bits;  // elements of a row, without the padding
} tw_norm_work;

// Follows the writer's work. The cores of a team have the same columns, and its leader reads their vectors for all.
typedef struct {
    uint32_t follows, followers;
    uint32_t follower[TW_NORM_MOST_FOLLOWERS];  // as x << 8 | y
} tw_norm_team;

// The words of the members' coordinates. The count is a compile-time argument, and fewer counts mean fewer builds.
static inline uint32_t tw_norm_peer_words(uint32_t members) { return (members + 31) / 32 * 16; }
