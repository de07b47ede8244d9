/* One vector of an element-wise sum or product. */
#pragma once

#include "tile/matrix/moderate.h"

/* The smaller operand is rounded to the larger's 11 bits. The mantissas have 24. */
TW_INLINE term sum_term(vbits a, vint mantissa_a, vbits b, vint mantissa_b) {
    const vint top = v_max(v_exponent(a), v_exponent(b));
    const vint of_a = v_shift_half_up(mantissa_a >> 13, top - v_exponent(a));
    const vint of_b = v_shift_half_up(mantissa_b >> 13, top - v_exponent(b));
    return (term){v_signed_as(of_a, a) + v_signed_as(of_b, b), top};
}

TW_INLINE vint larger_power(vbits a, vbits b) { return v_max((vint)(a & TW_EXPONENT), (vint)(b & TW_EXPONENT)); }

TW_INLINE vint extreme_sums(vbits dest, vbits a, vbits b, bool onto_zero, bool fp32_dest) {
    const vint larger = larger_power(a, b);
    const vint extreme = is_outside(larger, LOWEST_GROUP << 23, HIGHEST_GROUP << 23) & (larger != 0);
    return onto_zero ? extreme : extreme | is_extreme_dest(dest, fp32_dest);
}

TW_INLINE vbits add_moderate(vbits dest, vbits a, vbits b, bool onto_zero, bool fp32_dest) {
    const vint power = v_max(larger_power(a, b), v_splat_int(EMPTY_GROUP << 23));
    const vfloat with_a = v_multiply_add((vfloat)a, v_splat_float(TIE_BREAKER), base_of(power));
    const vfloat sum = v_multiply_add((vfloat)b, v_splat_float(TIE_BREAKER), with_a) - base_of(power);
    if (onto_zero) {
        return fp32_dest ? (vbits)sum : cut_half_away((vbits)sum);
    }
    accumulate_moderate(&dest, &(addends){{sum}, power}, 1, 1, fp32_dest);
    return dest;
}

/* The integer of a product's term, whatever the exponents are. */
TW_INLINE vint product_integer(vbits a, vbits b, size_t phase) {
    const slices of_a = slice(without_exponent(a), A_HIGH_BITS, A_USED_BITS);
    const slices of_b = slice(without_exponent(b), B_HIGH_BITS, B_USED_BITS);
    return v_truncate(slice_product(of_a, of_b, phase) * power_of_two(10 + exponent_drop(phase)));
}

TW_INLINE vint is_extreme_product(vbits a, vbits b) {
    const vint smaller = v_min(v_exponent(a), v_exponent(b));
    const vint larger = v_max(v_exponent(a), v_exponent(b));
    const vint extreme = is_outside(smaller + larger - 127, LOWEST_GROUP, HIGHEST_GROUP);
    return (smaller > 0) & (extreme | (smaller < LOWEST_SLICED) | (larger == 255));
}

typedef struct {
    slices of_a, of_b;
    vint power;
} sliced_pair;

TW_INLINE sliced_pair slice_moderate_pair(vbits a, vbits b) {
    const vint counts = v_min(v_exponent(a), v_exponent(b)) > 0;
    const vbits power = (a & TW_EXPONENT) + (b & TW_EXPONENT) - TW_ONE;
    return (sliced_pair){slice(v_zero_unless(counts, a), A_HIGH_BITS, A_USED_BITS),
                         slice(v_zero_unless(counts, b), B_HIGH_BITS, B_USED_BITS),
                         (vint)v_where(counts, power, v_splat(EMPTY_GROUP << 23))};
}

/* An empty Dest takes the first phase as it is, and with 32 bits it has room for all four. */
TW_INLINE void add_phase(vbits dest[ABREAST], const sliced_pair pairs[ABREAST], size_t phase, bool onto_zero,
                         bool fp32_dest) {
    addends added[ABREAST];
    SIDE_BY_SIDE(i, ABREAST) {
        added[i] =
            (addends){{slice_product(pairs[i].of_a, pairs[i].of_b, phase)}, power_in_phase(pairs[i].power, phase)};
    }
    if (!onto_zero || (!fp32_dest && phase > 0)) {
        accumulate_moderate(dest, added, ABREAST, 1, fp32_dest);
        return;
    }
    SIDE_BY_SIDE(i, ABREAST) {
        const vbits exact = (vbits)((vfloat)dest[i] + added[i].terms[0]);
        dest[i] = fp32_dest ? exact : cut_half_away(exact);
    }
}
