/* The matrix unit's element-wise operations. */
#pragma once

#include "tensix/form/instruction.h"

/* The smaller operand is rounded to the larger's 11 bits. */
TW_INLINE term sum_of_pair(vbits a, vbits b) {
    const vint top = v_max(v_exponent(a), v_exponent(b));
    const vint of_a = v_shift_half_up(v_mantissa(a) >> 13, top - v_exponent(a));
    const vint of_b = v_shift_half_up(v_mantissa(b) >> 13, top - v_exponent(b));
    return (term){v_signed_as(of_a, a) + v_signed_as(of_b, b), top};
}

TW_INLINE void add_into(tw_operands op, uint32_t sign_of_b, bool fp32_dest) {
    for (size_t i = 0; i < TILE_ELEMENTS; i += TW_WIDTH) {
        const term sum = sum_of_pair(tile_load(op.a, i), tile_load(op.b, i) ^ sign_of_b);
        tile_store(op.after, i, accumulate(tile_load(op.before, i), &sum, 1, fp32_dest));
    }
}

static void add_tiles(const tw_operands *operands, bool subtract) {
    if (operands->mode.fp32_dest) {
        add_into(*operands, subtract ? TW_SIGN : 0, true);
    } else {
        add_into(*operands, subtract ? TW_SIGN : 0, false);
    }
}

TW_INLINE term product_of_pair(vbits a, vbits b, size_t phase) {
    const slices of_a = slice(without_exponent(a), A_HIGH_BITS, A_USED_BITS);
    const slices of_b = slice(without_exponent(b), B_HIGH_BITS, B_USED_BITS);
    const vfloat product = of_a.at[slice_of_a(phase)] * of_b.at[slice_of_b(phase)];
    return term_of(v_truncate(product * power_of_two(10 + exponent_drop(phase))),
                   product_exponent(a, b) - exponent_drop(phase));
}

TW_INLINE void multiply_into(tw_operands op, bool fp32_dest) {
    for (size_t phase = 0; phase < op.mode.phases; phase++) {
        for (size_t i = 0; i < TILE_ELEMENTS; i += TW_WIDTH) {
            const term product = product_of_pair(tile_load(op.a, i), tile_load(op.b, i), phase);
            tile_store(op.after, i, accumulate(tile_load(phase ? op.after : op.before, i), &product, 1, fp32_dest));
        }
    }
}

static void multiply_tiles(const tw_operands *operands) {
    if (operands->mode.fp32_dest) {
        multiply_into(*operands, true);
    } else {
        multiply_into(*operands, false);
    }
}
