/* Fields and roundings of fp32 patterns, a vector at a time. */
#pragma once

#include "spec/formats.h"
#include "tile/simd/simd.h"

TW_INLINE vint v_exponent(vbits x) { return (vint)(x >> 23 & 255); }
TW_INLINE vint v_magnitude(vbits x) { return (vint)(x & ~TW_SIGN); }
TW_INLINE vint v_is_nan(vbits x) { return v_magnitude(x) > (int32_t)TW_EXPONENT; }
TW_INLINE vint v_has_exponent(vbits x) { return (x & TW_EXPONENT) != 0; }
TW_INLINE vbits v_zero_unless(vint comparison, vbits x) { return v_where(comparison, x, v_splat(0)); }

/* 24 bits with the hidden one; 0 for zeros and denormals. */
TW_INLINE vint v_mantissa(vbits x) { return (vint)v_zero_unless(v_has_exponent(x), (x & TW_FRACTION) | TW_HIDDEN_BIT); }

/* n with the sign of the pattern x. */
TW_INLINE vint v_signed_as(vint n, vbits x) { return (n ^ (vint)x >> 31) - ((vint)x >> 31); }

/* Denormals become a zero of their own sign. */
TW_INLINE vbits v_flush(vbits x) { return v_where(v_has_exponent(x), x, x & TW_SIGN); }

/* n / 2^shift to the nearest integer, ties towards +infinity. |n| must be below 2^30. */
TW_INLINE vint v_shift_half_up(vint n, vint shift) { return (v_shift_right(n + n, shift) + 1) >> 1; }

/* The packer's rounding, ties away from zero. NaN becomes infinity; -0 and what ends as a denormal become +0. */
TW_INLINE vbits v_round_away(vbits x, uint32_t mantissa_bits) {
    const int32_t unit = 1 << (23 - mantissa_bits);
    const vint magnitude = (v_min(v_magnitude(x), v_splat_int(TW_EXPONENT)) + unit / 2) & -unit;
    return v_zero_unless(magnitude >= (int32_t)TW_HIDDEN_BIT, (x & TW_SIGN) | (vbits)magnitude);
}

/* To nearest, ties to even, on the bare pattern: NaN gets no care. */
TW_INLINE vbits v_round_even_to_bf16(vbits x) { return (x + 0x7FFF + (x >> 16 & 1)) & TW_BF16_BITS; }
