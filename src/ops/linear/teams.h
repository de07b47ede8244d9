/* Where the cores of a split matmul lie, and what each fetches. A core has a row part and a column part. */
#pragma once

#include "ops/grid.h"
#include "ops/linear/split.h"

typedef struct {
    uint32_t row_part, column_part;
} tw_seat;

static inline uint32_t tw_seat_count(const tw_weight_split *split) {
    return tw_row_parts(split) * tw_column_parts(split);
}

static inline tw_seat tw_nth_seat(const tw_weight_split *split, uint32_t n) {
    return (tw_seat){n / tw_column_parts(split), n % tw_column_parts(split)};
}

tw_column_order tw_order_of(const tw_paging *weight);

tw_core tw_seat_core(const tw_weight_split *split, const tw_target *target, tw_seat seat);
tw_core_set tw_split_cores(const tw_weight_split *split, const tw_target *target);

linear_team tw_weight_team(const tw_weight_split *split, const tw_target *target, tw_seat seat);
linear_team tw_x_team(const tw_matmul_split *split, const tw_target *target, tw_seat seat);

tw_strips tw_weight_strips(const tw_weight_split *split, const tw_paging *weight, tw_seat seat);
tw_strips tw_x_strips(const tw_matmul_split *split, uint32_t rows, tw_seat seat);
/* The tiles in all of a core's shares. */
uint32_t tw_fetched_tiles(const tw_strips *strips);
