#pragma once

#include "tilewright/cores.h"

enum { TW_MAX_GRID_SIDE = 16 };

/* The smallest rectangle around a set that is not empty. */
tw_core_range tw_core_set_bounds(const tw_core_set *set);

/* Refuses ranges that are reversed, overlap or leave the grid. `owner` starts the message. */
tw_status tw_core_set_check(const tw_core_set *set, uint32_t grid_x, uint32_t grid_y, const char *owner,
                            tw_error *error);
