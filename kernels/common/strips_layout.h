// How a core's part of a matmul operand is cut up. Planners in C and kernels both include this.
//
// A *line* is a tile row of the left operand or a tile column of the right one, and a *step* is one tile along K.
// A core's lines are dealt evenly into *strips* of at most eight. A strip is stored step by step, and travels in
// *chunks* of steps. The cores that need the same strips each fetch one *share* of every chunk.
#pragma once

#include "common/column_order.h"

typedef struct {
    uint32_t first_line, lines, strips;
    uint32_t steps, chunk_steps;
    uint32_t share_first, share_steps;  // this core's steps within each chunk; none if it only receives
    uint32_t line_pages, step_pages;    // page = line * line_pages + step * step_pages
    tw_column_order order;              // of a right operand's lines
} tw_strips;

// As many steps of a core's shares as fit `tiles`, in the order of their use, lie end to end in its part of the room.
typedef struct {
    tw_strips strips;
    uint32_t tiles;
} tw_prefetch_part;
