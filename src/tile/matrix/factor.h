/* Prepares an operand of the matmul.
 *
 * Its slices are floats. The low one is lifted by its phase's exponent_drop, so that all phases have the same unit, and
 * SrcB's include the TIE_BREAKER.
 *
 * A word holds the depths of k, k + 8, k + 16 and k + 24, one from each group. SrcA's words are [k][column] and SrcB's
 * [row][k]. */
#pragma once

#include "tile/matrix/depths.h"

enum { GROUPS = TW_TILE / GROUP };

/* Stores the slices of one vector, and returns its depths. */
TW_INLINE vbits slice_vector(tw_factor *factor, const tw_tile *tile, size_t element, tw_src src, vint *highest) {
    const vint exponent = v_exponent(tile_load(tile, element));
    const vbits x = v_zero_unless(exponent >= LOWEST_SLICED, tile_load(tile, element));
    const slices parts = src == TW_SRC_A ? slice(x, A_HIGH_BITS, A_USED_BITS) : slice(x, B_HIGH_BITS, B_USED_BITS);
    const float bias = src == TW_SRC_A ? 1 : TIE_BREAKER;
    const vfloat lift = power_of_two(exponent_drop(src == TW_SRC_A ? 1 : 2));
    tile_store(&factor->slices[0], element, (vbits)(parts.at[0] * bias));
    tile_store(&factor->slices[1], element, (vbits)(parts.at[1] * (lift * bias)));
    *highest = v_max(*highest, exponent);
    return depth_of(exponent);
}

TW_INLINE void prepare_right(tw_factor *factor, const tw_tile *tile, vint *highest) {
    const size_t group_elements = (size_t)GROUP * TW_TILE;
    for (size_t element = 0; element < group_elements; element += TW_WIDTH) {
        vbits depths = {0};
        TW_UNROLL
        for (size_t group = 0; group < GROUPS; group++) {
            depths |= slice_vector(factor, tile, group * group_elements + element, TW_SRC_A, highest) << 8 * group;
        }
        v_store(&factor->depths[element], depths);
    }
}

TW_INLINE void prepare_left(tw_factor *factor, const tw_tile *tile, vint *highest) {
    for (size_t row = 0; row < TILE_ELEMENTS; row += TW_TILE) {
        vbits depths[ROW_VECTORS];
        TW_UNROLL
        for (size_t i = 0; i < ROW_VECTORS; i++) {
            depths[i] = slice_vector(factor, tile, row + i * TW_WIDTH, TW_SRC_B, highest);
        }
        zip_halves(depths, ROW_VECTORS);
        zip_halves(depths, ROW_VECTORS);
        TW_UNROLL
        for (size_t i = 0; i < ROW_VECTORS; i++) {
            v_store_8((uint8_t *)factor->depths + row + i * TW_WIDTH, depths[i]);
        }
    }
}

static void prepare_factor(tw_factor *factor, const tw_tile *tile, tw_src src) {
    vint highest = {0};
    if (src == TW_SRC_A) {
        prepare_right(factor, tile, &highest);
    } else {
        prepare_left(factor, tile, &highest);
    }
    factor->is_moderate = !v_any(highest > HIGHEST_OPERAND);
}
