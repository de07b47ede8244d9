/* Choosing cores and sharing work among them. */
#pragma once

#include "tilewright/spec.h"

typedef struct {
    uint32_t first, count;
} tw_share;

/* Part `index` of `total` items cut into `parts` runs, the longer ones first. */
tw_share tw_share_of(uint32_t total, uint32_t parts, uint32_t index);

static inline uint32_t tw_grid_size(const tw_target *target) { return target->grid_x * target->grid_y; }

/* Cores are counted along rows. */
static inline tw_core tw_nth_core(const tw_target *target, uint32_t n) {
    return (tw_core){(uint8_t)(n % target->grid_x), (uint8_t)(n / target->grid_x)};
}

tw_core_set tw_first_cores(const tw_target *target, uint32_t count);
tw_core_set tw_rectangle(uint32_t x, uint32_t y, uint32_t width, uint32_t height);
/* The listed cores, in few ranges. */
tw_core_set tw_core_set_of(const tw_core *cores, uint32_t count);
