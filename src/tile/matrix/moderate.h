/* The sum into Dest in floats, with the same bits as instruction.h where no exponent is near an end of the range.
 *
 * A term is a float here. Its exponent goes beside it as a `power`: the pattern with those exponent bits alone. */
#pragma once

#include "tile/matrix/instruction.h"

/* Biased exponents within which nothing overflows, underflows or becomes a denormal:
 * - A group with no product gets EMPTY_GROUP, so that its grid is a normal float in the last phase too, 12 lower.
 * - That must not round Dest, which is therefore zero or has at least that exponent.
 * - It stays so, as the finest grid of a sum is 12 + 23 bits below LOWEST_GROUP. */
enum { EMPTY_GROUP = 36, LOWEST_GROUP = EMPTY_GROUP + 12 + 23, HIGHEST_GROUP = 213, HIGHEST_DEST = 224 };

/* The low slice of an operand below this might be a denormal. */
enum { LOWEST_SLICED = 16 };

TW_INLINE vint is_outside(vint x, uint32_t lowest, uint32_t highest) { return (vbits)x - lowest > highest - lowest; }

TW_INLINE vint is_extreme_dest(vbits dest, bool fp32_dest) {
    const vint extreme =
        is_outside(v_magnitude(dest), EMPTY_GROUP << 23, HIGHEST_DEST << 23) & (v_magnitude(dest) != 0);
    return fp32_dest ? extreme : extreme | ((dest & ~TW_BF16_BITS) != 0);
}

/* factor * power / 2^10, in one integer addition. The unit of a term is power / 2^10. */
TW_INLINE vfloat in_units(vint power, float factor) {
    return (vfloat)((vbits)power + ((vbits)v_splat_float(factor) - (vbits)v_splat_float(0x1p10F)));
}

TW_INLINE vint power_in_phase(vint power, size_t phase) { return power - (exponent_drop(phase) << 23); }

/* What a sum starts from to round its addends to whole units; see TIE_BREAKER. */
TW_INLINE vfloat base_of(vint power) { return in_units(power, 0x1.8p23F); }

/* The grid has 2^13 steps to the unit. */
TW_INLINE vbits accumulate_wide(vbits dest, const vfloat *terms, size_t count, vint top) {
    const vfloat step = in_units(top, 0x1p-13F);
    const vfloat per_step = (vfloat)(2 * TW_ONE - (vbits)step);
    /* With a whole half, the sum itself would round up the odd numbers that are already on the grid. */
    const vfloat almost_half = (vfloat)((dest & TW_SIGN) | (vbits)v_splat_float(0x1.fffffep-2F));
    vint total = v_truncate(v_multiply_add((vfloat)dest, per_step, almost_half));
    TW_UNROLL
    for (size_t i = 0; i < count; i++) {
        total += v_floor(v_multiply_add(terms[i], per_step, v_splat_float(0.5F)));
    }
    return (vbits)(v_to_float_away(total) * step);
}

/* The grid is one unit. The two roundings of a term come to one floor. */
TW_INLINE vbits accumulate_narrow(vbits dest, const vfloat *terms, size_t count, vint top) {
    vfloat total = v_multiply_add((vfloat)dest, v_splat_float(TIE_BREAKER), base_of(top));
    TW_UNROLL
    for (size_t i = 0; i < count; i++) {
        total = v_add_down(total, terms[i] + in_units(top, 0.5F + 0x1p-14F));
    }
    return cut_half_away((vbits)(total - base_of(top)));
}

/* `power` is the largest of the terms'. */
TW_INLINE vbits accumulate_moderate(vbits dest, const vfloat *terms, size_t count, vint power, bool fp32_dest) {
    const vint top = v_max(power, (vint)(dest & TW_EXPONENT));
    return fp32_dest ? accumulate_wide(dest, terms, count, top) : accumulate_narrow(dest, terms, count, top);
}
