/* Moves between registers. */
#pragma once

#include "tile/pack/layout.h"

static void cut_tile(tw_tile *to, const tw_tile *from, uint32_t kept_bits) {
    TW_UNROLL
    for (size_t i = 0; i < TILE_ELEMENTS; i += TW_WIDTH) {
        tile_store(to, i, tile_load(from, i) & kept_bits);
    }
}

/* What the matrix unit makes of x + 0, if Dest holds all of x's bits: -0 and denormals become +0, NaN infinity. */
TW_INLINE vbits add_zero(vbits x) {
    const vbits magnitude = (vbits)v_min(v_magnitude(x), v_splat_int(TW_EXPONENT));
    return v_zero_unless(v_has_exponent(x), (x & TW_SIGN) | magnitude);
}

static void add_zero_to_tile(tw_tile *to, const tw_tile *from) {
    for (size_t i = 0; i < TILE_ELEMENTS; i += TW_WIDTH) {
        tile_store(to, i, add_zero(tile_load(from, i)));
    }
}

static void transpose_tile(tw_tile *to, const tw_tile *from) {
    for (size_t row = 0; row < TW_TILE; row += TW_WIDTH) {
        for (size_t column = 0; column < TW_TILE; column += TW_WIDTH) {
            transpose_square(&to->at[column][row], &from->at[row][column], TW_TILE);
        }
    }
}

static void broadcast_tile(tw_tile *to, const tw_tile *from, tw_axis axis) {
    for (size_t row = 0; row < TW_TILE; row++) {
        const uint32_t *source = from->at[axis == TW_AXIS_COLUMN ? row : 0];
        TW_UNROLL
        for (size_t column = 0; column < TW_TILE; column += TW_WIDTH) {
            v_store(&to->at[row][column], axis == TW_AXIS_ROW ? v_load(source + column) : v_splat(source[0]));
        }
    }
}
