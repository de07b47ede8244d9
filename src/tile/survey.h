/* Questions about all the elements of a tile. */
#pragma once

#include "tile/pack/layout.h"

static void find_nonzero(uint32_t rows[TW_TILE], const tw_tile *tile) {
    for (size_t row = 0; row < TW_TILE; row++) {
        uint32_t found = 0;
        TW_UNROLL
        for (size_t column = 0; column < TW_TILE; column += TW_WIDTH) {
            found |= v_lane_bits(v_has_exponent(v_load(&tile->at[row][column]))) << column;
        }
        rows[row] = found;
    }
}

static uint32_t highest_magnitude(const tw_tile *tile) {
    vint highest[4] = {{0}};
    for (size_t first = 0; first < TILE_ELEMENTS / TW_WIDTH; first += 8) {
        TW_UNROLL
        for (size_t i = 0; i < 8; i++) {
            highest[i % 4] = v_max(highest[i % 4], v_magnitude(tile_load(tile, (first + i) * TW_WIDTH)));
        }
    }
    return (uint32_t)v_max_across(v_max(v_max(highest[0], highest[1]), v_max(highest[2], highest[3])))[0];
}
