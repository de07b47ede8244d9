/* The vector unit's floating-point arithmetic on fp32 bit patterns, as the card does it. */
#pragma once

#include "tile/simd/fp32.h"

#define OUT_OF_LINE static __attribute__((noinline, unused))

TW_INLINE vbits magnitude(vbits x) { return x & ~TW_SIGN; }
TW_INLINE vint has_sign(vbits x) { return (vint)x < 0; }
TW_INLINE vint is_special(vbits x) { return (x & TW_EXPONENT) == TW_EXPONENT; }
TW_INLINE vint is_tiny(vbits x) { return (x & TW_EXPONENT) == 0; }

TW_INLINE vbits with_one_nan(vbits x) { return v_where(v_is_nan(x), v_splat(TW_NAN), x); }

/* With no two neighbouring ones left, the conversion cannot round up to the next power of two. */
TW_INLINE vbits bit_length(vbits n) {
    const vint length = v_exponent((vbits)v_to_float((vint)(n & ~(n >> 1)))) - 126;
    return v_where(has_sign(n), v_splat(32), v_zero_unless(n != 0, (vbits)length));
}

/* The host's arithmetic is the card's until one of these turns up. Sets of lanes are joined with |. */
#if TW_WIDTH == 16
enum { CLASS_NAN = 0x81, CLASS_INFINITY = 0x18, CLASS_DENORMAL = 0x20 };
TW_INLINE __mmask16 denormal(vbits x) { return _mm512_fpclass_ps_mask((__m512)x, CLASS_DENORMAL); }
TW_INLINE __mmask16 denormal_or_nan(vbits x) { return _mm512_fpclass_ps_mask((__m512)x, CLASS_DENORMAL | CLASS_NAN); }
TW_INLINE __mmask16 infinite(vbits x) { return _mm512_fpclass_ps_mask((__m512)x, CLASS_INFINITY); }
TW_INLINE __mmask16 wider_than_12_bits(vbits x) { return _mm512_test_epi32_mask((__m512i)x, (__m512i)v_splat(0xFFF)); }
TW_INLINE __mmask16 not_finite(vbits x) { return _mm512_fpclass_ps_mask((__m512)x, CLASS_INFINITY | CLASS_NAN); }
TW_INLINE __mmask16 small_but_not_zero(vbits x, uint32_t least) {
    return _mm512_cmplt_epu32_mask((__m512i)(x - 1), (__m512i)v_splat(least - 1));
}
TW_INLINE bool none(__mmask16 lanes) { return __builtin_expect(lanes == 0, 1); }
#else
TW_INLINE vint denormal(vbits x) { return (vint)(magnitude(x) + ~TW_SIGN) < (vint)v_splat(TW_SIGN + TW_FRACTION); }
TW_INLINE vint denormal_or_nan(vbits x) { return denormal(x) | v_is_nan(x); }
TW_INLINE vint infinite(vbits x) { return magnitude(x) == TW_EXPONENT; }
TW_INLINE vint wider_than_12_bits(vbits x) { return (x & 0xFFF) != 0; }
TW_INLINE vint not_finite(vbits x) { return is_special(x); }
TW_INLINE vint small_but_not_zero(vbits x, uint32_t least) { return x - 1 < least - 1; }
TW_INLINE bool none(vint lanes) { return __builtin_expect(!v_any(lanes), 1); }
#endif

/* What the card would make of the host's result: no denormal, and one NaN. */
TW_INLINE vbits tidy(vbits x) { return none(denormal_or_nan(x)) ? x : v_flush(with_one_nan(x)); }
TW_INLINE vbits flushed(vbits x) { return none(denormal(x)) ? x : v_flush(x); }

OUT_OF_LINE vbits add_with_care(vbits a, vbits b) { return tidy((vbits)((vfloat)v_flush(a) + (vfloat)v_flush(b))); }

/* With one factor 1 the card's multiply-add is IEEE's sum, denormals aside. */
TW_INLINE vbits add(vbits a, vbits b) {
    const vbits sum = (vbits)((vfloat)a + (vfloat)b);
    return none(denormal(a) | denormal(b) | denormal_or_nan(sum)) ? sum : add_with_care(a, b);
}

TW_INLINE vbits subtract(vbits a, vbits b) { return add(a, b ^ TW_SIGN); }

/* The 48-bit product of the mantissas without its low 20 bits, the last bit sticky. A float product gives the high
 * bits to within a few units, and the integer product, which wraps, gives the low ones. */
TW_INLINE vbits cut_product(vbits a, vbits b) {
    const vbits low = (vbits)v_mantissa(a) * (vbits)v_mantissa(b);
    const vfloat estimate = (vfloat)((a & TW_FRACTION) | TW_ONE) * (vfloat)((b & TW_FRACTION) | (TW_ONE + (26U << 23)));
    const vbits near = (vbits)v_truncate(estimate);
    const vbits product = near + (vbits)((vint)(low - (near << 20)) >> 20);
    return (product | ((vbits)(low << 12 != 0) & 1)) & (vbits) ~(is_tiny(a) | is_tiny(b));
}

/* A part that is shifted out altogether leaves no sticky bit. */
TW_INLINE vint align(vbits n, vint distance) {
    const vbits shift = (vbits)v_min(distance, v_splat_int(31));
    const vbits kept = n >> shift;
    return (vint)kept | ((kept << shift != n) & (kept != 0) & 1);
}

/* Mends `result` where an input or the result is out of range. `total` is the sum in units of 2^(top - 153). */
OUT_OF_LINE vbits multiply_add_corners(vbits a, vbits b, vbits c, vint total, vint top, vbits result) {
    const vbits size = (vbits)v_abs(total);
    const vbits sign = (vbits)total & TW_SIGN;
    const vbits product_sign = (a ^ b) & TW_SIGN;
    const vint product_exponent = v_exponent(a) + v_exponent(b) - 127;
    const vint length = (vint)bit_length(size | 1);
    const vint exponent = top + length - 27;
    /* However small it is, a result whose leading 24 bits are ones rounds up to the least normal number. */
    const vint all_ones = size << (vbits)(32 - length) >= 0xFFFFFF00U;
    result = v_where(exponent <= 0, sign | ((vbits)all_ones & TW_HIDDEN_BIT), result);
    result = v_where(exponent >= 255, sign | TW_EXPONENT, result);
    result = v_where(total == 0, product_sign & c, result);

    const vint zero_factor = is_tiny(a) | is_tiny(b);
    const vint infinite_factor = is_special(a) | is_special(b);
    result = v_where(zero_factor | (product_exponent < 0), v_where(is_tiny(c), product_sign & c, c), result);
    result = v_where(infinite_factor | (product_exponent >= 255), product_sign | TW_EXPONENT, result);
    result = v_where(is_special(c), c, result);
    const vint invalid = infinite_factor & (zero_factor | (is_special(c) & has_sign(c ^ product_sign)));
    return v_where(invalid | v_is_nan(a) | v_is_nan(b) | v_is_nan(c), v_splat(TW_NAN), result);
}

/* Unlike a fused multiply-add, the card's keeps 26 bits of each part after the larger one's point. */
OUT_OF_LINE vbits multiply_add_in_integers(vbits a, vbits b, vbits c) {
    const vint product_exponent = v_exponent(a) + v_exponent(b) - 127;
    const vint top = v_max(product_exponent, v_exponent(c));
    const vbits product = cut_product(a, b);
    const vint total = v_signed_as(align(product, top - product_exponent), a ^ b) +
                       v_signed_as(align((vbits)v_mantissa(c) << 3, top - v_exponent(c)), c);
    const vbits result = (vbits)v_to_float(total) + ((vbits)(top - 153) << 23);
    const vint out_of_range = ((vbits)(top - 27) > 225) | (product_exponent < 0) | is_special(a) | is_special(b);
    if (v_any(out_of_range | (product == 0) | (total == 0))) {
        return multiply_add_corners(a, b, c, total, top, result);
    }
    return result;
}

#if TW_WIDTH == 4
#define multiply_add_in_floats multiply_add_in_integers /* for want of a fused multiply-add */
#else
/* whole + rest to an integer, which is odd if the sum was none. */
TW_INLINE vint with_sticky_bit(vint whole, vfloat rest) {
    const vint below_rest = v_floor(rest);
    return (whole + below_rest) | ((v_to_float(below_rest) != rest) & 1);
}

/* The same in a third of the instructions, where nothing is near the ends of the range. Both parts are scaled so that
 * the last kept bit is 1. A product that is shifted out altogether keeps a sticky bit, which the rounding drops. */
TW_INLINE vbits multiply_add_in_floats(vbits a, vbits b, vbits c) {
    const uint32_t least = 80U << 23; /* above it, what the product loses in rounding is a normal number */
    const vfloat product = (vfloat)a * (vfloat)b;
    const vbits product_exponent = v_zero_unless(product != 0, (a & TW_EXPONENT) + (b & TW_EXPONENT) - TW_ONE);
    const vint top = v_max((vint)product_exponent, (vint)(c & TW_EXPONENT));
    const vbits larger = (vbits)v_max(v_magnitude((vbits)product), v_magnitude(c));
    if (!none(denormal(a) | denormal(b) | not_finite(larger) | small_but_not_zero(larger, least + (4U << 23)))) {
        return multiply_add_in_integers(a, b, c);
    }
    const vbits unit = (vbits)v_max(top, v_splat_int((int32_t)least)) - (26U << 23);
    const vfloat scale = (vfloat)(2 * TW_ONE - unit);
    const vint whole = v_truncate(product * scale);
    const vfloat lost = v_multiply_add((vfloat)a, (vfloat)b, -product);
    const vfloat rest = v_multiply_add(lost, scale, v_multiply_add(product, scale, -v_to_float(whole)));
    const vbits addend = (vbits)((vfloat)c * scale);
    const vint total =
        with_sticky_bit(whole, rest) +
        with_sticky_bit(v_splat_int(0), (vfloat)v_zero_unless(v_magnitude(addend) >= (int32_t)TW_ONE, addend));
    return (vbits)(v_to_float(total) * (vfloat)unit) | ((a ^ b) & c & TW_SIGN);
}
#endif

/* Factors of 12 bits have an exact product, and then the sticky bit rounds as IEEE does. */
TW_INLINE vbits multiply_add(vbits a, vbits b, vbits c) {
    if (!none(wider_than_12_bits(a | b))) {
        return multiply_add_in_floats(a, b, c);
    }
    const vbits product = (vbits)((vfloat)a * (vfloat)b);
    const vbits sum = (vbits)((vfloat)product + (vfloat)c);
    const bool is_ieee =
        none(denormal(a) | denormal(b) | denormal(c) | denormal(product) | denormal_or_nan(sum) | infinite(sum));
    return is_ieee ? sum : multiply_add_in_integers(a, b, c);
}

/* Away from underflow it is IEEE's product plus +0. */
TW_INLINE vbits multiply(vbits a, vbits b) {
    const vbits product = (vbits)((vfloat)a * (vfloat)b + 0.0F);
    return none(denormal(a) | denormal(b) | denormal_or_nan(product)) ? product
                                                                      : multiply_add_in_integers(a, b, v_splat(0));
}

/* The order of sign and magnitude: -0 is below +0, and a NaN lies beyond the infinity of its sign. */
TW_INLINE vint rank(vbits x) { return (vint)(x ^ (vbits)has_sign(x) >> 1); }
TW_INLINE vint below(vbits a, vbits b) { return rank(a) < rank(b); }
TW_INLINE vbits minimum(vbits a, vbits b) { return v_where(below(a, b), a, b); }
TW_INLINE vbits maximum(vbits a, vbits b) { return v_where(below(a, b), b, a); }
TW_INLINE vbits clamp(vbits x, vbits low, vbits high) { return minimum(maximum(x, low), high); }
TW_INLINE vbits absolute(vbits x) { return v_where(v_is_nan(x), x, magnitude(x)); }

TW_INLINE vbits round_to_zero(vbits x) {
    const vint exponent = v_exponent(x) - 127;
    const vbits fraction = v_splat(TW_FRACTION) >> (vbits)v_min(exponent & 127, v_splat_int(23));
    return v_where(exponent < 0, x & TW_SIGN, v_where(exponent < 23, x & ~fraction, x));
}

TW_INLINE vbits round_down(vbits x) {
    const vbits whole = round_to_zero(x);
    return v_where(below(x, whole), subtract(whole, v_splat(TW_ONE)), whole);
}

TW_INLINE vbits round_up(vbits x) {
    const vbits whole = round_to_zero(x);
    return v_where(below(whole, x), add(whole, v_splat(TW_ONE)), whole);
}

TW_INLINE vbits round_to_nearest(vbits x) {
    const vbits whole = (vbits)((vfloat)magnitude(x) + 0x1p23F - 0x1p23F);
    return v_where(v_exponent(x) < 127 + 23, whole | (x & TW_SIGN), x);
}

/* The card's table holds, to 8 bits, the reciprocal of the middle of each of 128 intervals. */
TW_INLINE vbits rough_reciprocal(vbits x) {
    const vbits entry = v_round_even_to_bf16((vbits)(1 / (vfloat)((x & 0x7F0000) | 0x8000 | TW_ONE))) & TW_FRACTION;
    const vbits size = v_zero_unless(v_exponent(x) < 253, (vbits)(253 - v_exponent(x)) << 23 | entry);
    return v_where(is_tiny(x), v_splat(TW_EXPONENT), size) | (x & TW_SIGN);
}
