/* The matrix unit's element-wise operations. They go the way of moderate.h wherever a few vectors can. */
#pragma once

#include "tile/matrix/moderate.h"

/* The smaller operand is rounded to the larger's 11 bits. */
static __attribute__((noinline)) vbits add_any(vbits dest, vbits a, vbits b, bool fp32_dest) {
    const vint top = v_max(v_exponent(a), v_exponent(b));
    const vint of_a = v_shift_half_up(v_mantissa(a) >> 13, top - v_exponent(a));
    const vint of_b = v_shift_half_up(v_mantissa(b) >> 13, top - v_exponent(b));
    const term sum = {v_signed_as(of_a, a) + v_signed_as(of_b, b), top};
    return accumulate(dest, &sum, 1, fp32_dest);
}

TW_INLINE vbits add_vector(vbits dest, vbits a, vbits b, bool onto_zero, bool fp32_dest) {
    const vint larger = v_max((vint)(a & TW_EXPONENT), (vint)(b & TW_EXPONENT));
    const vint extreme = is_outside(larger, LOWEST_GROUP << 23, HIGHEST_GROUP << 23) & (larger != 0);
    if (v_any(onto_zero ? extreme : extreme | is_extreme_dest(dest, fp32_dest))) {
        return add_any(dest, a, b, fp32_dest);
    }
    const vint power = v_max(larger, v_splat_int(EMPTY_GROUP << 23));
    const vfloat with_a = v_multiply_add((vfloat)a, v_splat_float(TIE_BREAKER), base_of(power));
    const vfloat sum = v_multiply_add((vfloat)b, v_splat_float(TIE_BREAKER), with_a) - base_of(power);
    if (onto_zero) {
        return fp32_dest ? (vbits)sum : cut_half_away((vbits)sum);
    }
    return accumulate_moderate(dest, &sum, 1, power, fp32_dest);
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
    const slices of_a = slice(without_exponent(a), A_HIGH_BITS, A_USED_BITS);
    const slices of_b = slice(without_exponent(b), B_HIGH_BITS, B_USED_BITS);
    for (size_t phase = 0; phase < mode.phases; phase++) {
        const vint integer = v_truncate(slice_product(of_a, of_b, phase) * power_of_two(10 + exponent_drop(phase)));
        const term product = term_of(integer, product_exponent(a, b) - exponent_drop(phase));
        dest = accumulate(dest, &product, 1, mode.fp32_dest);
    }
    return dest;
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
TW_INLINE vbits add_phase(vbits dest, const sliced_pair *pair, size_t phase, bool onto_zero, bool fp32_dest) {
    const vfloat product = slice_product(pair->of_a, pair->of_b, phase);
    if (onto_zero && (fp32_dest || phase == 0)) {
        const vbits exact = (vbits)((vfloat)dest + product);
        return fp32_dest ? exact : cut_half_away(exact);
    }
    return accumulate_moderate(dest, &product, 1, pair->power - (exponent_drop(phase) << 23), fp32_dest);
}

/* Phases wait for each other, so a few vectors go through them side by side. */
enum { ABREAST = 4 };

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
    for (size_t step = 0; step < (size_t)MAX_PHASES * ABREAST; step++) {
        const size_t i = step % ABREAST;
        if (step / ABREAST < op->mode.phases) {
            dest[i] = add_phase(dest[i], &pairs[i], step / ABREAST, onto_zero, fp32_dest);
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
