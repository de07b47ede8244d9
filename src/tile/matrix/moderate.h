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

/* What one instruction adds to a vector of Dest. */
typedef struct {
    vfloat terms[2];
    vint power; /* the largest of theirs */
} addends;

/* A sum into Dest is a long chain, and the CPU looks too little ahead to overlap one with the next. So up to ABREAST
 * vectors take each step side by side, and v_in_register keeps GCC from sorting the steps by vector again. */
enum { ABREAST = 4 };

/* Clang unrolls before it knows the count, so with TW_UNROLL these loops would take it minutes. */
#define SIDE_BY_SIDE(i, vectors) _Pragma("GCC unroll 4") for (size_t i = 0; (i) < (vectors); (i)++)

TW_INLINE vfloat inverse_of_power(vfloat x) { return (vfloat)(2 * TW_ONE - (vbits)x); }

/* For a grid of `step` units, gives each sum's inverse step, and its terms in steps plus `bias`. */
TW_INLINE void align_terms(vfloat per_step[ABREAST], vfloat aligned[2][ABREAST], const vbits *dest,
                           const addends *added, size_t vectors, size_t count, float step, float bias) {
    SIDE_BY_SIDE(i, vectors) {
        const vint top = v_max(added[i].power, (vint)(dest[i] & TW_EXPONENT));
        per_step[i] = v_in_register(inverse_of_power(in_units(top, step)));
    }
    SIDE_BY_SIDE(k, count) {
        SIDE_BY_SIDE(i, vectors) {
            aligned[k][i] = v_in_register(v_multiply_add(added[i].terms[k], per_step[i], v_splat_float(bias)));
        }
    }
}

/* The grid has 2^13 steps to the unit. */
TW_INLINE void accumulate_wide(vbits *dest, const addends *added, size_t vectors, size_t count) {
    vfloat per_step[ABREAST];
    vfloat aligned[2][ABREAST];
    vint total[ABREAST];
    align_terms(per_step, aligned, dest, added, vectors, count, 0x1p-13F, 0.5F);
    SIDE_BY_SIDE(i, vectors) {
        const vint first = v_floor(aligned[0][i]);
        total[i] = (vint)v_in_register((vfloat)(count > 1 ? first + v_floor(aligned[1][i]) : first));
    }
    SIDE_BY_SIDE(i, vectors) {
        /* With a whole half, the sum itself would round up the odd numbers that are already on the grid. */
        const vfloat almost_half = (vfloat)((dest[i] & TW_SIGN) | (vbits)v_splat_float(0x1.fffffep-2F));
        const vint held = v_truncate(v_multiply_add((vfloat)dest[i], per_step[i], almost_half));
        total[i] = (vint)v_in_register((vfloat)(total[i] + held));
    }
    SIDE_BY_SIDE(i, vectors) { dest[i] = (vbits)v_scale_away(total[i], inverse_of_power(per_step[i])); }
}

/* The grid is one unit. The two roundings of a term come to one floor. */
TW_INLINE void accumulate_narrow(vbits *dest, const addends *added, size_t vectors, size_t count) {
    const vfloat base = v_splat_float(0x1.8p23F);
    vfloat per_step[ABREAST];
    vfloat aligned[2][ABREAST];
    vfloat total[ABREAST];
    align_terms(per_step, aligned, dest, added, vectors, count, 1, 0.5F + 0x1p-14F);
    SIDE_BY_SIDE(k, count) {
        SIDE_BY_SIDE(i, vectors) { aligned[k][i] = v_in_register(v_round_down(aligned[k][i])); }
    }
    SIDE_BY_SIDE(i, vectors) {
        const vfloat with_tie_breaker =
            (vfloat)((vbits)per_step[i] | ((vbits)v_splat_float(TIE_BREAKER) & TW_FRACTION));
        const vfloat held = v_multiply_add((vfloat)dest[i], with_tie_breaker, base) - base;
        total[i] = v_in_register(held + (count > 1 ? aligned[0][i] + aligned[1][i] : aligned[0][i]));
    }
    SIDE_BY_SIDE(i, vectors) { dest[i] = cut_half_away((vbits)(total[i] * inverse_of_power(per_step[i]))); }
}

/* `count` is that of each vector's terms. */
TW_INLINE void accumulate_moderate(vbits *dest, const addends *added, size_t vectors, size_t count, bool fp32_dest) {
    if (fp32_dest) {
        accumulate_wide(dest, added, vectors, count);
    } else {
        accumulate_narrow(dest, added, vectors, count);
    }
}
