// What the planner of concat_rows tells its kernel.
#pragma once

#include <stdint.h>

enum { CONCAT_CB_STAGE };  // one CB for each processor, from this number on
enum { CONCAT_STAGE_TILES = 8 };

typedef struct {
    uint32_t parts, element_bytes;
} concat_settings;

// Of y. A concat_part for each part follows.
typedef struct {
    uint32_t rows, tiles_across, last_width;
} concat_shape;

typedef struct {
    uint32_t first_tile, tiles;  // among those of all parts, end to end
    uint32_t first_row;          // in y
    uint32_t matrix_rows;        // each matrix is padded to whole tiles
} concat_part;

// A processor's run of the parts' tiles.
typedef struct {
    uint32_t first_tile, tiles;
} concat_share;
