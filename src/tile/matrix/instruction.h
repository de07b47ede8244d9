/* One instruction of the matrix unit, for any operands: products, their groups, and the sum into Dest.
 * docs/arithmetic.md has the rules. */
#pragma once

#include "tile/pack/layout.h"

enum { GROUP = 8, MAX_PHASES = 4, EXPONENT_OF_ZERO = -1024 };

/* integer * 2^(exponent - 137) */
typedef struct {
    vint integer, exponent;
} term;

/* A term whose exponent is not positive is nothing. */
TW_INLINE term term_of(vint integer, vint exponent) {
    return (term){(vint)v_zero_unless(exponent > 0, (vbits)integer), v_max(exponent, (vint){0})};
}

/* To bf16, for a number far from both ends of the range. */
TW_INLINE vbits cut_half_away(vbits x) { return (x + 0x8000) & TW_BF16_BITS; }

/* total * 2^(top - 150) as Dest holds it, ties away from zero. */
TW_INLINE vbits normalise(vint total, vint top, bool fp32_dest) {
    const vbits rounded =
        fp32_dest ? (vbits)v_scale_away(total, v_splat_float(1)) : cut_half_away((vbits)v_to_float(total));
    const vint scale = top - (fp32_dest ? 150 : 137);
    const vint exponent = v_exponent(rounded) + scale;
    const vbits result = v_where(exponent < 255, rounded + ((vbits)scale << 23), (rounded & TW_SIGN) | TW_EXPONENT);
    return v_zero_unless(v_min(v_abs(total), exponent) > 0, result);
}

/* A 16-bit Dest rounds each part a second time, 13 bits higher. */
TW_INLINE vint align(vint n, vint shift, bool fp32_dest) {
    return fp32_dest ? v_shift_half_up(n, shift) : (v_shift_right(n + n, shift) + 1 + (1 << 13)) >> 14;
}

/* The sum before it is normalised; its integer has 23 or 10 bits after the point. */
TW_INLINE term aligned_sum(vbits dest, const term *terms, size_t count, bool fp32_dest) {
    vint top = v_exponent(dest);
    TW_UNROLL
    for (size_t i = 0; i < count; i++) {
        top = v_max(top, terms[i].exponent);
    }
    vint total = v_signed_as(align(v_mantissa(dest), top - v_exponent(dest), fp32_dest), dest);
    TW_UNROLL
    for (size_t i = 0; i < count; i++) {
        total += align(terms[i].integer * (1 << 13), top - terms[i].exponent, fp32_dest);
    }
    return (term){total, top};
}

TW_INLINE vbits accumulate(vbits dest, const term *terms, size_t count, bool fp32_dest) {
    const term sum = aligned_sum(dest, terms, count, fp32_dest);
    return normalise(sum.integer, sum.exponent, fp32_dest);
}

/* A phase multiplies a slice of SrcA's mantissa by one of SrcB's: the high 5 and 7 bits, or the 5 and 4 after them. */
#define A_HIGH_BITS 0xFFF80000U
#define A_USED_BITS 0xFFFFC000U
#define B_HIGH_BITS 0xFFFE0000U
#define B_USED_BITS TW_TF32_BITS

TW_INLINE size_t slice_of_a(size_t phase) { return phase & 1; }
TW_INLINE size_t slice_of_b(size_t phase) { return phase >> 1; }
TW_INLINE int32_t exponent_drop(size_t phase) { return (int32_t)(5 * slice_of_a(phase) + 7 * slice_of_b(phase)); }

/* The high and the low slice of x, each with its weight and x's sign. */
typedef struct {
    vfloat at[2];
} slices;

TW_INLINE slices slice(vbits x, uint32_t high_bits, uint32_t used_bits) {
    const vfloat high = (vfloat)(x & high_bits);
    return (slices){{high, (vfloat)(x & used_bits) - high}};
}

TW_INLINE vfloat slice_product(slices of_a, slices of_b, size_t phase) {
    return of_a.at[slice_of_a(phase)] * of_b.at[slice_of_b(phase)];
}

TW_INLINE vbits without_exponent(vbits x) { return (x & ~TW_EXPONENT) | TW_ONE; }

TW_INLINE vint operand_exponent(vbits x) {
    return (vint)v_where(v_has_exponent(x), (vbits)v_exponent(x), (vbits)v_splat_int(EXPONENT_OF_ZERO));
}

TW_INLINE vint product_exponent(vbits a, vbits b) { return operand_exponent(a) + operand_exponent(b) - 127; }

TW_INLINE vfloat power_of_two(int32_t exponent) { return (vfloat)v_splat((uint32_t)(127 + exponent) << 23); }

/* A sum that starts from 1.5 * 2^23 units rounds each addend to a whole unit, which is how a group rounds its products.
 * Floats would break ties to even. But a product has 12 bits, so making it larger by this factor moves a tie away from
 * zero and moves no other product across one. */
#define TIE_BREAKER (1 + 0x1p-13F)

TW_INLINE vfloat rounding_base(size_t phase) { return 1.5F * power_of_two(23 - 10 - exponent_drop(phase)); }

TW_INLINE void add_slice_products(vfloat sums[MAX_PHASES], vbits a, vbits b) {
    const slices of_a = slice(a, A_HIGH_BITS, A_USED_BITS);
    const slices of_b = slice(b, B_HIGH_BITS, B_USED_BITS);
    TW_UNROLL
    for (size_t phase = 0; phase < MAX_PHASES; phase++) {
        const vfloat factor = of_b.at[slice_of_b(phase)] * TIE_BREAKER;
        sums[phase] = v_multiply_add(of_a.at[slice_of_a(phase)], factor, sums[phase]);
    }
}

/* The elements that one side gives to a group: vectors a row apart, or neighbours that each fill a vector. */
typedef struct {
    const uint32_t *first;
    size_t row_elements; /* 0 for neighbours */
} strand;

TW_INLINE vbits strand_at(strand s, size_t k) {
    return s.row_elements ? v_load(s.first + k * s.row_elements) : v_splat(s.first[k]);
}

/* Group `index` of the two strands, as terms[phase][index % 2]. */
TW_INLINE void sum_group(term terms[MAX_PHASES][2], strand a, strand b, size_t index, size_t phases) {
    vint exponents[GROUP];
    vint top = v_splat_int(2 * EXPONENT_OF_ZERO);
    TW_UNROLL
    for (size_t k = 0; k < GROUP; k++) {
        exponents[k] = product_exponent(strand_at(a, index * GROUP + k), strand_at(b, index * GROUP + k));
        top = v_max(top, exponents[k]);
    }
    vfloat sums[MAX_PHASES] = {rounding_base(0), rounding_base(1), rounding_base(2), rounding_base(3)};
    for (size_t k = 0; k < GROUP; k++) {
        const vbits shift = (vbits)v_min(top - exponents[k], v_splat_int(16));
        const vbits shifted_a = without_exponent(strand_at(a, index * GROUP + k)) - (shift << 23);
        add_slice_products(sums, shifted_a, without_exponent(strand_at(b, index * GROUP + k)));
    }
    for (size_t phase = 0; phase < phases; phase++) {
        terms[phase][index % 2] = term_of((vint)sums[phase] - (vint)rounding_base(phase), top - exponent_drop(phase));
    }
}

/* Dest plus the products of two strands of one or two times 16 elements: each phase goes through all of them. */
static inline vbits dot(vbits dest, strand a, strand b, size_t instructions, tw_math_mode mode) {
    term terms[2][MAX_PHASES][2];
    for (size_t group = 0; group < 2 * instructions; group++) {
        sum_group(terms[group / 2], a, b, group, mode.phases);
    }
    for (size_t phase = 0; phase < mode.phases; phase++) {
        for (size_t i = 0; i < instructions; i++) {
            dest = mode.fp32_dest ? accumulate(dest, terms[i][phase], 2, true)
                                  : accumulate(dest, terms[i][phase], 2, false);
        }
    }
    return dest;
}

typedef vbits dot_function(vbits dest, strand a, strand b, size_t instructions, tw_math_mode mode);

TW_INLINE void matmul_vector(const tw_operands *op, size_t element, dot_function *add_products) {
    const strand right = {&op->a->at[0][element % TW_TILE], TW_TILE};
    const strand left = {op->b->at[element / TW_TILE], 0};
    tile_store(op->after, element, add_products(tile_load(op->before, element), right, left, 2, op->mode));
}
