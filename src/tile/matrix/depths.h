/* The exponents of a matmul's groups, four at a time.
 *
 * An operand's exponent becomes a byte, its *depth* below HIGHEST_OPERAND. A word holds a depth from each of four
 * groups, so that one saturating sum and one minimum serve them all. */
#pragma once

#include "tile/matrix/moderate.h"

/* The slices of an operand below LOWEST_SLICED are left out: beside the other products of a
 * moderate group, its own would round to nothing. */
enum { HIGHEST_OPERAND = (HIGHEST_GROUP + 127) / 2, DEPTH_OF_ZERO = 255 };
_Static_assert(LOWEST_SLICED - 1 + HIGHEST_OPERAND - 127 <= LOWEST_GROUP - 13, "a product has 12 bits");

TW_INLINE vbits depth_of(vint exponent) {
    return v_where(exponent > 0, (vbits)(HIGHEST_OPERAND - exponent), v_splat(DEPTH_OF_ZERO));
}

/* How far each group's exponent is below HIGHEST_GROUP. SrcA's words are a row apart, and SrcB's adjacent. */
TW_INLINE vbytes group_depths(const uint32_t *of_a, size_t row_elements, const uint32_t *of_b) {
    vbytes least = ~(vbytes){0};
    TW_UNROLL
    for (size_t k = 0; k < GROUP; k++) {
        const vbytes depth = v_add_bytes_saturating((vbytes)v_load(of_a + k * row_elements), (vbytes)v_splat(of_b[k]));
        least = k ? v_min_bytes(least, depth) : depth;
    }
    return least;
}

/* A group is too deep if its exponent is positive but below LOWEST_GROUP. The least shortfall of many tells. */
TW_INLINE vbytes shortfall_of(vbytes depths) { return depths - (HIGHEST_GROUP - LOWEST_GROUP + 1); }
TW_INLINE bool is_too_deep(vbytes shortfall) { return v_any((vbits)(shortfall < LOWEST_GROUP - 1) != 0); }

TW_INLINE vbits group_exponents(vbytes depths) {
    return (vbits)(HIGHEST_GROUP - v_min_bytes(depths, (vbytes){0} + (HIGHEST_GROUP - EMPTY_GROUP)));
}

TW_INLINE vint power_of_group(vbits exponents, size_t group) {
    return (vint)((group < 3 ? exponents << (23 - 8 * group) : exponents >> 1) & TW_EXPONENT);
}
