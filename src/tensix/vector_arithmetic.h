/* The vector unit's floating-point arithmetic on fp32 bit patterns, as the card does it. */
#pragma once

#include "tensix/vector_simd.h"

INLINE bits magnitude(bits x) { return x & ~SIGN; }
INLINE ints exponent_of(bits x) { return (ints)(x >> 23 & 255); }
INLINE ints has_sign(bits x) { return (ints)x < 0; }
INLINE ints is_nan(bits x) { return (ints)magnitude(x) > (int32_t)EXPONENT; }
INLINE ints is_special(bits x) { return (x & EXPONENT) == EXPONENT; }
INLINE ints is_tiny(bits x) { return (x & EXPONENT) == 0; }
INLINE ints is_denormal(bits x) { return magnitude(x) - 1 < FRACTION; }
INLINE bits mantissa_of(bits x) { return ((x & FRACTION) | HIDDEN_ONE) & (bits)~is_tiny(x); }
INLINE bits with_sign(bits n, ints negative) { return (n ^ (bits)negative) - (bits)negative; }

#if TW_HOST_LANES == 16
/* Each is one instruction, and additions do little else. The table gives 0x7FC00000 for either kind of NaN. */
INLINE bits flush(bits x) {
    const __mmask16 denormal = _mm512_fpclass_ps_mask((__m512)x, 0x20);
    return (bits)_mm512_mask_and_epi32((__m512i)x, denormal, (__m512i)x, (__m512i)every(SIGN));
}
INLINE bits with_one_nan(bits x) {
    return (bits)_mm512_fixupimm_ps((__m512)every(QUIET_NAN), (__m512)x, (__m512i)every(0x11111100), 0);
}
#else
INLINE bits flush(bits x) { return x & ~((bits)is_tiny(x) >> 1); }
INLINE bits with_one_nan(bits x) { return pick(is_nan(x), every(QUIET_NAN), x); }
#endif

/* With one factor 1 the card's multiply-add is IEEE's sum, denormals aside. */
INLINE bits add(bits a, bits b) { return flush(with_one_nan((bits)((floats)flush(a) + (floats)flush(b)))); }
INLINE bits subtract(bits a, bits b) { return add(a, b ^ SIGN); }

/* The 48-bit product of the mantissas without its low 20 bits, the last bit sticky. A float product gives the high
 * bits to within a few units, and the integer product, which wraps, gives the low ones. */
INLINE bits cut_product(bits a, bits b) {
    const bits low = mantissa_of(a) * mantissa_of(b);
    const floats estimate = (floats)((a & FRACTION) | ONE) * (floats)((b & FRACTION) | (ONE + (26U << 23)));
    const bits near = (bits) __builtin_convertvector(estimate, ints);
    const bits product = near + (bits)((ints)(low - (near << 20)) >> 20);
    return (product | ((bits)(low << 12 != 0) & 1)) & (bits) ~(is_tiny(a) | is_tiny(b));
}

/* A part that is shifted out altogether leaves no sticky bit. */
INLINE bits align(bits n, ints distance) {
    const bits shift = (bits)smaller(distance, (ints)every(31));
    const bits kept = n >> shift;
    return kept | ((bits)((kept << shift != n) & (kept != 0)) & 1);
}

/* Mends `result` where an input or the result is out of range. `total` is the sum in units of 2^(top - 153). */
OUT_OF_LINE bits multiply_add_corners(bits a, bits b, bits c, ints total, ints top, bits result) {
    const bits size = with_sign((bits)total, total < 0);
    const bits sign = (bits)total & SIGN;
    const bits product_sign = (a ^ b) & SIGN;
    const ints product_exponent = exponent_of(a) + exponent_of(b) - 127;
    /* With no two neighbouring ones left, the conversion cannot round up to the next power of two. */
    const ints length = exponent_of((bits)to_floats((ints)((size & ~(size >> 1)) | 1))) - 126;
    const ints exponent = top + length - 27;
    /* However small it is, a result whose leading 24 bits are ones rounds up to the least normal number. */
    const ints all_ones = size << (bits)(32 - length) >= 0xFFFFFF00U;
    result = pick(exponent <= 0, sign | ((bits)all_ones & HIDDEN_ONE), result);
    result = pick(exponent >= 255, sign | EXPONENT, result);
    result = pick(total == 0, product_sign & c, result);

    const ints zero_factor = is_tiny(a) | is_tiny(b);
    const ints infinite = is_special(a) | is_special(b);
    result = pick(zero_factor | (product_exponent < 0), pick(is_tiny(c), product_sign & c, c), result);
    result = pick(infinite | (product_exponent >= 255), product_sign | EXPONENT, result);
    result = pick(is_special(c), c, result);
    const ints invalid = infinite & (zero_factor | (is_special(c) & has_sign(c ^ product_sign)));
    return pick(invalid | is_nan(a) | is_nan(b) | is_nan(c), every(QUIET_NAN), result);
}

/* Unlike a fused multiply-add, the card's keeps 26 bits of each part after the larger one's point. */
OUT_OF_LINE bits multiply_add_in_integers(bits a, bits b, bits c) {
    const ints product_exponent = exponent_of(a) + exponent_of(b) - 127;
    const ints top = larger(product_exponent, exponent_of(c));
    const bits product = cut_product(a, b);
    const ints total = (ints)(with_sign(align(product, top - product_exponent), has_sign(a ^ b)) +
                              with_sign(align(mantissa_of(c) << 3, top - exponent_of(c)), has_sign(c)));
    const bits result = (bits)to_floats(total) + ((bits)(top - 153) << 23);
    const ints out_of_range = ((bits)(top - 27) > 225) | (product_exponent < 0) | is_special(a) | is_special(b);
    if (any(out_of_range | (product == 0) | (total == 0))) {
        return multiply_add_corners(a, b, c, total, top, result);
    }
    return result;
}

/* Factors of 12 bits have an exact product, and then the sticky bit rounds as IEEE does. */
INLINE bits multiply_add(bits a, bits b, bits c) {
    if (!any((ints)((a | b) & 0xFFF))) {
        const floats product = (floats)flush(a) * (floats)flush(b);
        const bits result = (bits)(product + (floats)flush(c));
        if (!any(is_denormal((bits)product) | is_special(result))) {
            return flush(result);
        }
    }
    return multiply_add_in_integers(a, b, c);
}

/* IEEE's product plus +0, unless it is denormal. */
INLINE bits multiply(bits a, bits b) {
    const bits product = (bits)((floats)flush(a) * (floats)flush(b) + 0.0F);
    return any(is_denormal(product)) ? multiply_add_in_integers(a, b, every(0)) : with_one_nan(product);
}

INLINE bits cut_to_bf16(bits x) { return x & 0xFFFF0000U; }

/* On the bare pattern: NaN gets no care. */
INLINE bits round_even_to_bf16(bits x) { return cut_to_bf16(x + 0x7FFF + (x >> 16 & 1)); }

/* Ties go away from zero. NaN becomes infinity; -0 and denormals become +0. */
INLINE bits round_away(bits x, uint32_t dropped_bits) {
    const bits size = (bits)smaller((ints)magnitude(x), (ints)every(EXPONENT));
    const bits rounded = (size + (1U << (dropped_bits - 1))) >> dropped_bits << dropped_bits;
    return ((x & SIGN) | rounded) & (bits)~is_tiny(x);
}

/* The order of sign and magnitude: -0 is below +0, and a NaN lies beyond the infinity of its sign. */
INLINE ints rank(bits x) { return (ints)(x ^ (bits)has_sign(x) >> 1); }
INLINE ints below(bits a, bits b) { return rank(a) < rank(b); }
INLINE bits minimum(bits a, bits b) { return pick(below(a, b), a, b); }
INLINE bits maximum(bits a, bits b) { return pick(below(a, b), b, a); }
INLINE bits clamp(bits x, bits low, bits high) { return minimum(maximum(x, low), high); }
INLINE bits absolute(bits x) { return pick(is_nan(x), x, magnitude(x)); }

INLINE bits round_to_zero(bits x) {
    const ints exponent = exponent_of(x) - 127;
    const bits fraction = every(FRACTION) >> (bits)smaller(exponent & 127, (ints)every(23));
    return pick(exponent < 0, x & SIGN, pick(exponent < 23, x & ~fraction, x));
}

INLINE bits round_down(bits x) {
    const bits whole = round_to_zero(x);
    return pick(below(x, whole), subtract(whole, every(ONE)), whole);
}

INLINE bits round_up(bits x) {
    const bits whole = round_to_zero(x);
    return pick(below(whole, x), add(whole, every(ONE)), whole);
}

INLINE bits round_to_nearest(bits x) {
    const bits whole = (bits)((floats)magnitude(x) + 0x1p23F - 0x1p23F);
    return pick(exponent_of(x) < 127 + 23, whole | (x & SIGN), x);
}
