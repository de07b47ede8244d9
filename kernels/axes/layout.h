// What the planner of transpose and mean tells its kernels. A core makes a run of the output's tiles.
#pragma once

#include <stdint.h>

enum { AXES_CB_X, AXES_CB_Y };
enum { AXES_BATCH_TILES = 8 };  // that are read at a time

enum { AXES_TRANSPOSE, AXES_MEAN_OF_ROW, AXES_MEAN_OF_COLUMN };

typedef struct {
    uint32_t op;
} axes_settings;

// Tile [batch][row][column] of y comes from `terms` tiles of x, whose pages the steps give.
typedef struct {
    uint32_t rows, columns, terms;
    uint32_t batch_step, row_step, column_step, term_step;
    uint32_t last_height, last_width;  // of y's last tiles, 1 to 32
    uint32_t last_term_elements;
    uint32_t inverse_count;  // fp32 bits
} axes_shape;

typedef struct {
    uint32_t first, tiles;
} axes_share;
