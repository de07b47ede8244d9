/* How a matmul is spread over the grid and fitted into L1. kernels/common/strips_layout.h explains the words.
 *
 * The grid is cut into bands, each for some columns of the weight, and a band is tiled with rectangles. A rectangle
 * takes some rows of x, and each of its cores some of the band's columns. So x is multicast within a rectangle, and
 * weight columns among the cores at one place in a band's rectangles, which must form a rectangle themselves. */
#pragma once

#include "base/numbers.h"
#include "linear/layout.h"
#include "tilewright/ops/prefetch.h"

enum { TW_PACKET_BYTES = 16384 };

typedef struct {
    uint32_t rows, steps, columns; /* in tiles */
    uint32_t x_tile_bytes, weight_tile_bytes, out_tile_bytes;
    uint32_t addend_tile_bytes; /* of what is fetched for each tile of the output */
    bool x_in_dram, weight_in_dram, out_in_dram;
    uint32_t bank_columns; /* of the weight, as in tw_column_order */
    uint32_t room_bytes;   /* of the weight, that each of its senders has prefetched */
    uint32_t phases;
    /* The work after the matmul: for each tile, for each row, and for each row and core that has a part of it. */
    uint32_t finish_cycles, row_cycles, row_part_cycles;
    uint32_t packing_cycles; /* of the pack thread's vector work, for each tile */
    /* L1 to share out, and what the caller needs of it: in any case, for each column, and for each tile of a block and
     * of a group. */
    uint32_t l1_bytes, fixed_bytes, column_bytes, block_tile_bytes, group_tile_bytes;
} tw_matmul;

typedef struct {
    tw_weight_split weight;
    uint32_t x_senders;
    uint32_t most_rows, most_columns, group_rows; /* of any core */
    uint32_t out_blocks;
    bool weight_side_writes;  /* as in linear_settings */
    linear_schedule schedule; /* all but what the matmul's description leaves open */
    uint64_t l1_bytes;
    double cycles;
} tw_matmul_split;

/* The split with the lowest estimate among those that fit; if none does, the smallest. `fixed` may be NULL. */
tw_matmul_split tw_split_matmul(const tw_matmul *matmul, const tw_target *target, const tw_weight_split *fixed);

static inline uint32_t tw_row_parts(const tw_weight_split *split) { return split->across * split->down; }
static inline uint32_t tw_column_parts(const tw_weight_split *split) {
    return split->bands * split->width * split->height;
}

static inline bool tw_weight_team_is_rectangle(const tw_weight_split *split) {
    return (split->across == 1 || split->width == 1) && (split->down == 1 || split->height == 1);
}

/* A step of a strip is at most one packet. */
static inline uint32_t tw_widest_strip(uint32_t tile_bytes) {
    return tw_min(LINEAR_WHOLE_DEST, TW_PACKET_BYTES / tile_bytes);
}

static inline uint32_t tw_groups_of(const linear_schedule *schedule) {
    return tw_divide_up(schedule->x_strips, schedule->group_strips);
}

/* How often each group of x is sent. */
static inline uint32_t tw_x_sends(const linear_schedule *schedule) {
    return schedule->x_is_held ? 1 : schedule->weight_strips;
}
