/* How a matmul is spread over the grid and fitted into L1. kernels/common/strips_layout.h explains the words.
 *
 * The grid is tiled with rectangles. A rectangle takes some rows of x, and each of its cores some columns of the
 * weight. So x is multicast within a rectangle, and the cores at one place in every rectangle share weight columns. */
#pragma once

#include "linear/layout.h"
#include "tilewright/ops/prefetch.h"

typedef struct {
    uint32_t rows, steps, columns; /* in tiles */
    uint32_t x_tile_bytes, weight_tile_bytes, out_tile_bytes;
    bool x_in_dram, weight_in_dram;
    uint32_t phases;
    /* The work after the matmul: for each tile, for each row, and for each row and core that has a part of it. */
    uint32_t finish_cycles, row_cycles, row_part_cycles;
    /* L1 to share out, and what the caller needs of it: in any case, for each column, and for each tile of a group. */
    uint32_t l1_bytes, fixed_bytes, column_bytes, group_tile_bytes;
} tw_matmul;

typedef struct {
    tw_weight_split weight;
    uint32_t x_senders;
    uint32_t most_rows, most_columns, group_rows; /* of any core */
    uint32_t out_blocks;
    linear_schedule schedule; /* all but what the matmul's description leaves open */
    uint64_t l1_bytes, cycles;
} tw_matmul_split;

/* The split with the lowest estimate among those that fit; if none does, the smallest. `fixed` may be NULL. */
tw_matmul_split tw_split_matmul(const tw_matmul *matmul, const tw_target *target, const tw_weight_split *fixed);

static inline uint32_t tw_row_parts(const tw_weight_split *split) { return split->across * split->down; }
static inline uint32_t tw_column_parts(const tw_weight_split *split) { return split->width * split->height; }
