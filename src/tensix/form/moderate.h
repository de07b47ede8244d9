/* The sum into Dest in floats, with the same bits as instruction.h where no exponent is near an end of the range.
 *
 * A term is a float here, and its exponent is told by its *base*: 1.5 * 2^23 of its units (see TIE_BREAKER). */
#pragma once

#include "tensix/form/instruction.h"

/* Biased exponents within which nothing overflows, underflows or becomes a denormal:
 * - A group with no product gets EMPTY_GROUP, so that its base is a normal float in the last phase too, 12 lower.
 * - That must not round Dest, which is therefore zero or has at least that exponent.
 * - It stays so, as the finest grid of a sum is 12 + 23 bits below LOWEST_GROUP. */
enum { EMPTY_GROUP = 36, LOWEST_GROUP = EMPTY_GROUP + 12 + 23, HIGHEST_GROUP = 213, HIGHEST_DEST = 230 };
enum { BASE_ABOVE_EXPONENT = 13, BASE_FRACTION = 0x00400000 };

/* Gathers what Dest holds, to tell if it is moderate. */
typedef struct {
    vint highest, lowest_less_one;
    vbits bits;
} survey;

TW_INLINE survey new_survey(void) { return (survey){.lowest_less_one = v_splat_int(INT32_MAX)}; }

TW_INLINE void survey_add(survey *seen, vbits dest) {
    seen->highest = v_max(seen->highest, v_magnitude(dest));
    seen->lowest_less_one = v_min(seen->lowest_less_one, v_magnitude(dest - 1));
    seen->bits |= dest;
}

TW_INLINE bool is_moderate_dest(survey seen, bool fp32_dest) {
    const vint has_stray_bits = (seen.bits & (fp32_dest ? 0 : ~TW_BF16_BITS)) != 0;
    return !v_any((seen.highest > HIGHEST_DEST << 23) | (seen.lowest_less_one < EMPTY_GROUP << 23) | has_stray_bits);
}

/* `top` is the base of the largest exponent, whose unit is 2^13 steps of the grid. */
TW_INLINE vbits accumulate_wide(vbits dest, const vfloat *terms, size_t count, vbits top) {
    const vbits step = top - ((BASE_ABOVE_EXPONENT + 23U) << 23 | BASE_FRACTION);
    const vfloat per_step = (vfloat)(2 * TW_ONE - step);
    /* With a whole half, the sum itself would round up the odd numbers that are already on the grid. */
    const vfloat almost_half = (vfloat)((dest & TW_SIGN) | (vbits)v_splat_float(0x1.fffffep-2F));
    vint total = v_truncate(v_multiply_add((vfloat)dest, per_step, almost_half));
    TW_UNROLL
    for (size_t i = 0; i < count; i++) {
        total += v_floor(v_multiply_add(terms[i], per_step, v_splat_float(0.5F)));
    }
    return (vbits)(v_to_float_away(total) * (vfloat)step);
}

/* The grid is the unit of `top`, so adding to `top` rounds to it. The two roundings of a term come to one floor. */
TW_INLINE vbits accumulate_narrow(vbits dest, const vfloat *terms, size_t count, vbits top) {
    const vbits offset = (vbits)v_splat_float(0x1.8p23F) - (vbits)v_splat_float(0.5F + 0x1p-14F);
    vfloat total = v_multiply_add((vfloat)dest, v_splat_float(TIE_BREAKER), (vfloat)top);
    TW_UNROLL
    for (size_t i = 0; i < count; i++) {
        total = v_add_down(total, terms[i] + (vfloat)(top - offset));
    }
    return cut_half_away((vbits)(total - (vfloat)top));
}

/* `base` is the larger of the terms' bases. */
TW_INLINE vbits accumulate_moderate(vbits dest, const vfloat *terms, size_t count, vbits base, bool fp32_dest) {
    const vbits base_of_dest = (dest & TW_EXPONENT) + (BASE_ABOVE_EXPONENT << 23 | BASE_FRACTION);
    const vbits top = (vbits)v_max((vint)base, (vint)base_of_dest);
    return fp32_dest ? accumulate_wide(dest, terms, count, top) : accumulate_narrow(dest, terms, count, top);
}
