#pragma once

#include "tilewright/cores.h"

enum { TW_MAX_GRID_SIDE = 16 };

/* Refuses ranges that are reversed, overlap or leave the grid. `owner` starts the message. */
tw_status tw_core_set_check(const tw_core_set *set, uint32_t grid_x, uint32_t grid_y, const char *owner,
                            tw_error *error);
