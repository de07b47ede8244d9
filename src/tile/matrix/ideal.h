/* The matrix unit as it would be with IEEE fp32 arithmetic.
 *
 * One rule of the card stays, as kernels mask with it: zero times anything is zero. */
#pragma once

#include "tile/matrix/reduce.h"
#include "tile/pack/pack.h"

TW_INLINE vfloat ideal_product(vbits a, vbits b) {
    return (vfloat)v_zero_unless(v_min(v_magnitude(a), v_magnitude(b)) != 0, (vbits)((vfloat)a * (vfloat)b));
}

/* Short partial sums keep the rounding errors small. */
static inline vbits ideal_dot(vbits dest, strand a, strand b, size_t instructions, tw_math_mode mode) {
    (void)mode;
    vfloat total = {0};
    for (size_t group = 0; group < 2 * instructions; group++) {
        vfloat sum = {0};
        for (size_t k = group * GROUP; k < (group + 1) * GROUP; k++) {
            sum += ideal_product(strand_at(a, k), strand_at(b, k));
        }
        total += sum;
    }
    return (vbits)((vfloat)dest + total);
}

static void ideal_add(const tw_operands *op, bool subtract) {
    for (size_t i = 0; i < TILE_ELEMENTS; i += TW_WIDTH) {
        const vfloat sum = (vfloat)tile_load(op->a, i) + (vfloat)(tile_load(op->b, i) ^ (subtract ? TW_SIGN : 0));
        tile_store(op->after, i, (vbits)((vfloat)tile_load(op->before, i) + sum));
    }
}

static void ideal_multiply(const tw_operands *op) {
    for (size_t i = 0; i < TILE_ELEMENTS; i += TW_WIDTH) {
        const vfloat product = ideal_product(tile_load(op->a, i), tile_load(op->b, i));
        tile_store(op->after, i, (vbits)((vfloat)tile_load(op->before, i) + product));
    }
}

static void ideal_matmul(const tw_operands *op, const tw_factor *a, const tw_factor *b) {
    (void)a, (void)b;
    for (size_t i = 0; i < TILE_ELEMENTS; i += TW_WIDTH) {
        matmul_vector(op, i, ideal_dot);
    }
}

static void ideal_sum(tw_tile *dest, const tw_reduction *op) { sum_with(dest, op, ideal_dot); }

static void ideal_pack(uint8_t *l1, const tw_tile *from, const tw_pack_job *job, bool fp32_dest) {
    (void)fp32_dest;
    pack_tile(l1, from, job, true);
}

static void ideal_add_zero(tw_tile *to, const tw_tile *from) { cut_tile(to, from, TW_FP32_BITS); }
