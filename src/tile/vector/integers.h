/* The vector unit's integer operations and conversions. `switches` are those of a TW_VECTOR_WORD. */
#pragma once

#include "tile/vector/arithmetic.h"
#include "tw_abi/vector_ops.h"

TW_INLINE vint less_int(vbits a, vbits b, uint32_t switches) {
    const uint32_t bias = switches & TW_VECTOR_UNSIGNED ? 0 : TW_SIGN;
    return (a ^ bias) < (b ^ bias);
}
TW_INLINE vbits minimum_int(vbits a, vbits b, uint32_t switches) { return v_where(less_int(a, b, switches), a, b); }
TW_INLINE vbits maximum_int(vbits a, vbits b, uint32_t switches) { return v_where(less_int(a, b, switches), b, a); }

/* n, negated where the pattern x has a sign. Unlike a signed negation it may wrap. */
TW_INLINE vbits with_sign_of(vbits n, vbits x) { return (n ^ (vbits)has_sign(x)) - (vbits)has_sign(x); }
TW_INLINE vbits absolute_int(vbits x) { return with_sign_of(x, x); }

/* A shift by more than 31 counts as 31. */
TW_INLINE vbits shift_right(vbits x, vbits distance, uint32_t switches) {
    const vbits kept = minimum_int(distance, v_splat(31), TW_VECTOR_UNSIGNED);
    return switches & TW_VECTOR_UNSIGNED ? x >> kept : (vbits)((vint)x >> (vint)kept);
}

TW_INLINE vbits zero_beyond_31(vbits shifted, vbits distance) { return shifted & (vbits)(distance < 32); }

/* Division by zero, which the vendor leaves open, gives 0. */
OUT_OF_LINE vbits quotient_int(vbits a, vbits b, uint32_t switches) {
    const bool has_signs = !(switches & TW_VECTOR_UNSIGNED);
    const vbits divisor = has_signs ? absolute_int(b) : b;
    const vbits quotient = (has_signs ? absolute_int(a) : a) / v_where(b == 0, v_splat(1), divisor) & (vbits)(b != 0);
    return has_signs ? with_sign_of(quotient, a ^ b) : quotient;
}

TW_INLINE vbits floor_quotient_int(vbits a, vbits b, uint32_t switches) {
    const vbits quotient = quotient_int(a, b, switches);
    return switches & TW_VECTOR_UNSIGNED ? quotient : quotient + (vbits)((quotient * b != a) & has_sign(a ^ b));
}

OUT_OF_LINE vbits common_divisor(vbits a, vbits b) {
    a = absolute_int(a);
    b = absolute_int(b);
    while (v_any(b != 0)) {
        const vbits rest = a % v_where(b == 0, v_splat(1), b);
        a = v_where(b == 0, a, b);
        b = rest;
    }
    return a;
}

TW_INLINE vbits common_multiple(vbits a, vbits b) {
    return quotient_int(absolute_int(a), common_divisor(a, b), TW_VECTOR_UNSIGNED) * absolute_int(b);
}

/* The whole part of the magnitude, or all ones from 2^32 on. */
TW_INLINE vbits whole_part(vbits x) {
    const vint shift = 158 - v_exponent(x);
    return (zero_beyond_31((vbits)v_mantissa(x) << 8 >> ((vbits)shift & 31), (vbits)shift)) | (vbits)(shift < 0);
}

/* The SFPU rounds up when the leading 23 bits of what it drops reach a threshold, which may be random. */
enum { ROUND_TO_NEAREST = 0x400000, ROUND_TO_ZERO = 0x7FFFFF };

/* n / 2^distance, for a distance below 32, and at most `limit`. */
TW_INLINE vbits rounded_shift(vbits n, vbits distance, vbits threshold, vbits limit) {
    const vint dropped = (vint)(n << 1 << (31 - distance) >> 9);
    return minimum_int((n >> distance) - (vbits)(dropped >= (vint)threshold), limit, TW_VECTOR_UNSIGNED);
}

/* To an integer of at most `limit`, which is below 2^16. Less than a half is 0 whatever the threshold. */
TW_INLINE vbits rounded_magnitude(vbits x, vbits threshold, vbits limit) {
    const vint distance = v_max(150 - v_exponent(x), v_splat_int(0));
    return v_zero_unless(distance <= 24, rounded_shift((vbits)v_mantissa(x), (vbits)distance & 31, threshold, limit));
}

TW_INLINE vbits nearest_magnitude(vbits x, vbits limit) {
    return rounded_magnitude(x, v_splat(ROUND_TO_NEAREST), limit);
}

/* Saturates. To 32 bits it rounds towards zero, to 16 bits to the nearest. */
TW_INLINE vbits float_to_int(vbits x, uint32_t switches) {
    if (switches & TW_VECTOR_UNSIGNED) {
        return (switches & TW_VECTOR_SHORT ? nearest_magnitude(x, v_splat(0xFFFF)) : whole_part(x)) &
               (vbits)~has_sign(x);
    }
    const vbits limit = v_splat(~TW_SIGN) - (vbits)has_sign(x);
    return with_sign_of(minimum_int(whole_part(x), limit, TW_VECTOR_UNSIGNED), x);
}

TW_INLINE vbits int_to_float(vbits n, uint32_t switches) {
    return (vbits)(switches & TW_VECTOR_UNSIGNED ? __builtin_convertvector(n, vfloat) : v_to_float((vint)n));
}

TW_INLINE vbits to_int8(vbits x) { return with_sign_of(nearest_magnitude(x, v_splat(127)), x); }

/* Between two's complement and sign and magnitude, either way: -2^31 and -0 stand for each other. */
TW_INLINE vbits swap_int_form(vbits n) { return absolute_int(n) | (n & TW_SIGN); }
TW_INLINE vbits magnitude_to_float(vbits n) { return (vbits)v_to_float(v_magnitude(n)) | (n & TW_SIGN); }
TW_INLINE vbits through_magnitude(vbits n) { return magnitude_to_float(swap_int_form(n)); }
