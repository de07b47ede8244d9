/* `dot` the way of moderate.h, for operands that are used too few times to be prepared. */
#pragma once

#include "tile/matrix/depths.h"

/* Sums group `index` of two strands for every phase, as terms[phase][index % 2], and returns its power. */
TW_INLINE vint sum_moderate_group(vfloat terms[MAX_PHASES][2], strand a, strand b, size_t index, vint *extreme) {
    vbits counted_a[GROUP];
    vint top = {0};
    vint highest = {0};
    TW_UNROLL
    for (size_t k = 0; k < GROUP; k++) {
        const vint of_a = v_exponent(strand_at(a, index * GROUP + k));
        const vint of_b = v_exponent(strand_at(b, index * GROUP + k));
        counted_a[k] = v_zero_unless(v_min(of_a, of_b) >= LOWEST_SLICED, strand_at(a, index * GROUP + k));
        /* As product_exponent, with the bias taken off later. Calling that makes a sum a quarter slower. */
        top = v_max(top, (vint)v_zero_unless(v_min(of_a, of_b) > 0, (vbits)(of_a + of_b)));
        highest = v_max(highest, v_max(of_a, of_b));
    }
    top -= 127;
    *extreme |= (highest > HIGHEST_OPERAND) | ((top > 0) & (top < LOWEST_GROUP));
    const vint power = v_min(v_max(top, v_splat_int(EMPTY_GROUP)), v_splat_int(HIGHEST_GROUP)) << 23;
    vfloat sums[MAX_PHASES];
    TW_UNROLL
    for (size_t phase = 0; phase < MAX_PHASES; phase++) {
        sums[phase] = base_of(power_in_phase(power, phase));
    }
    TW_UNROLL
    for (size_t k = 0; k < GROUP; k++) {
        add_slice_products(sums, counted_a[k], strand_at(b, index * GROUP + k));
    }
    TW_UNROLL
    for (size_t phase = 0; phase < MAX_PHASES; phase++) {
        terms[phase][index % 2] = sums[phase] - base_of(power_in_phase(power, phase));
    }
    return power;
}

TW_INLINE vbits moderate_dot(vbits dest, strand a, strand b, size_t instructions, tw_math_mode mode) {
    vfloat terms[2][MAX_PHASES][2];
    vint powers[2] = {{0}, {0}};
    vint extreme = is_extreme_dest(dest, mode.fp32_dest);
    for (size_t group = 0; group < 2 * instructions; group++) {
        powers[group / 2] = v_max(powers[group / 2], sum_moderate_group(terms[group / 2], a, b, group, &extreme));
    }
    if (v_any(extreme)) {
        return dot(dest, a, b, instructions, mode);
    }
    for (size_t phase = 0; phase < mode.phases; phase++) {
        for (size_t i = 0; i < instructions; i++) {
            const addends added = {{terms[i][phase][0], terms[i][phase][1]}, power_in_phase(powers[i], phase)};
            accumulate_moderate(&dest, &added, 1, 2, mode.fp32_dest);
        }
    }
    return dest;
}
