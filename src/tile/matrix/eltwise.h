/* The matrix unit's element-wise operations. They go the way of moderate.h wherever a few vectors can. */
#pragma once

#include "tile/matrix/eltwise_vector.h"

static __attribute__((noinline)) vbits add_any(vbits dest, vbits a, vbits b, bool fp32_dest) {
    const term sum = sum_term(a, v_mantissa(a), b, v_mantissa(b));
    return accumulate(dest, &sum, 1, fp32_dest);
}

TW_INLINE vbits add_vector(vbits dest, vbits a, vbits b, bool onto_zero, bool fp32_dest) {
    return v_any(extreme_sums(dest, a, b, onto_zero, fp32_dest)) ? add_any(dest, a, b, fp32_dest)
                                                                 : add_moderate(dest, a, b, onto_zero, fp32_dest);
}

TW_INLINE void add_into(tw_operands op, uint32_t sign_of_b, bool onto_zero, bool fp32_dest) {
    for (size_t i = 0; i < TILE_ELEMENTS; i += TW_WIDTH) {
        const vbits dest = onto_zero ? v_splat(0) : tile_load(op.before, i);
        tile_store(op.after, i,
                   add_vector(dest, tile_load(op.a, i), tile_load(op.b, i) ^ sign_of_b, onto_zero, fp32_dest));
    }
}

static void add_tiles(const tw_operands *op, bool subtract) {
    const uint32_t sign_of_b = subtract ? TW_SIGN : 0;
    if (op->before == &tw_zero_tile) {
        add_into(*op, sign_of_b, true, op->mode.fp32_dest);
    } else {
        add_into(*op, sign_of_b, false, op->mode.fp32_dest);
    }
}

static __attribute__((noinline)) vbits multiply_any(vbits dest, vbits a, vbits b, tw_math_mode mode) {
    for (size_t phase = 0; phase < mode.phases; phase++) {
        const term product = term_of(product_integer(a, b, phase), product_exponent(a, b) - exponent_drop(phase));
        dest = accumulate(dest, &product, 1, mode.fp32_dest);
    }
    return dest;
}

TW_INLINE bool multiply_moderate(const tw_operands *op, size_t first, bool onto_zero, bool fp32_dest) {
    sliced_pair pairs[ABREAST];
    vbits dest[ABREAST];
    vint extreme = {0};
    TW_UNROLL
    for (size_t i = 0; i < ABREAST; i++) {
        const vbits a = tile_load(op->a, first + i * TW_WIDTH);
        const vbits b = tile_load(op->b, first + i * TW_WIDTH);
        dest[i] = onto_zero ? v_splat(0) : tile_load(op->before, first + i * TW_WIDTH);
        extreme |= is_extreme_product(a, b) | is_extreme_dest(dest[i], fp32_dest);
        pairs[i] = slice_moderate_pair(a, b);
    }
    if (v_any(extreme)) {
        return false;
    }
    TW_UNROLL
    for (size_t phase = 0; phase < MAX_PHASES; phase++) {
        if (phase < op->mode.phases) {
            add_phase(dest, pairs, phase, onto_zero, fp32_dest);
        }
    }
    TW_UNROLL
    for (size_t i = 0; i < ABREAST; i++) {
        tile_store(op->after, first + i * TW_WIDTH, dest[i]);
    }
    return true;
}

TW_INLINE void multiply_into(tw_operands op, bool onto_zero, bool fp32_dest) {
    const size_t stride = (size_t)ABREAST * TW_WIDTH;
    for (size_t first = 0; first < TILE_ELEMENTS; first += stride) {
        if (multiply_moderate(&op, first, onto_zero, fp32_dest)) {
            continue;
        }
        for (size_t i = first; i < first + stride; i += TW_WIDTH) {
            tile_store(op.after, i,
                       multiply_any(tile_load(op.before, i), tile_load(op.a, i), tile_load(op.b, i), op.mode));
        }
    }
}

static void multiply_tiles(const tw_operands *op) {
    if (op->before != &tw_zero_tile) {
        multiply_into(*op, false, op->mode.fp32_dest);
    } else if (op->mode.fp32_dest) {
        multiply_into(*op, true, true);
    } else {
        multiply_into(*op, true, false);
    }
}
