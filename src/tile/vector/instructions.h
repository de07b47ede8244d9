/* What single SFPU instructions compute in a lane, beyond the arithmetic of arithmetic.h and integers.h. */
#pragma once

#include <string.h>

#include "tile/vector/integers.h"

/* x, with the bits of `field` taken from `source`. */
TW_INLINE vbits with_field(vbits x, vbits source, vbits field) { return (x & ~field) | (source & field); }
TW_INLINE vbits with_exponent(vbits x, vbits exponent) { return with_field(x, exponent << 23, v_splat(TW_EXPONENT)); }

/* The exponent wraps round. Infinity and NaN stay. */
TW_INLINE vbits add_exponent(vbits x, vbits step) {
    return v_where(is_special(x), x, with_exponent(x, (vbits)v_exponent(x) + step));
}

/* Left for a positive distance, right for a negative one, modulo 32. */
TW_INLINE vbits shift_either_way(vbits x, vbits distance, bool logical) {
    const vbits right = logical ? x >> (-distance & 31) : (vbits)((vint)x >> (vint)(-distance & 31));
    return v_where(has_sign(distance), right, x << (distance & 31));
}

/* The low and the high 23 bits of the product of two numbers' low 23 bits. */
TW_INLINE vbits low_product(vbits a, vbits b) { return a * b & TW_FRACTION; }

TW_INLINE vbits high_product(vbits a, vbits b) {
    const vbits a_high = a >> 12 & 0x7FF;
    const vbits b_high = b >> 12 & 0x7FF;
    const vbits middle = a_high * (b & 0xFFF) + (a & 0xFFF) * b_high + ((a & 0xFFF) * (b & 0xFFF) >> 12);
    return (a_high * b_high << 1) + (middle >> 11);
}

/* An integer product goes through the float adder as a mantissa of exponent 129, where it meets a float addend. Shift
 * distances wrap at 32, and the sticky bit lands on bit 16. */
TW_INLINE vbits add_to_product(vbits product, vbits addend) {
    const vint gap = v_exponent(addend) - 129;
    const vbits wide = (vbits)v_mantissa(addend) << 3;
    const vbits distance = (vbits)v_max(-gap, v_splat_int(0)) & 31;
    const vbits aligned = wide >> distance;
    const vbits sticky = v_zero_unless((aligned != 0) & (wide - (aligned << distance) > 0xFFFF), v_splat(0x10000));
    return ((product >> ((vbits)v_max(gap, v_splat_int(0)) & 31)) + aligned + sticky) & TW_FRACTION;
}

/* Sign and magnitude, in which a zero has no sign. */
TW_INLINE vbits signed_unless_zero(vbits size, vbits sign) { return size | v_zero_unless(size != 0, sign & TW_SIGN); }

/* Keeps `mantissa_bits`. NaN becomes infinity, and -0 and denormals become +0. */
TW_INLINE vbits rounded_float(vbits x, uint32_t mantissa_bits, vbits threshold) {
    const uint32_t unit = 1U << (23 - mantissa_bits);
    const vbits rounded = (x + unit - (threshold >> mantissa_bits)) & -unit;
    return v_where(is_special(x), x & ~TW_FRACTION, v_zero_unless(v_has_exponent(x), rounded));
}

/* Sign and magnitude to a float, which rounds up if the seven bits that it drops exceed seven random ones. */
TW_INLINE vbits magnitude_to_float_randomly(vbits n, vbits random) {
    const vbits length = bit_length(magnitude(n));
    const vbits leading = magnitude(n) << ((32 - length) & 31);
    const vbits cut = ((length + 125) << 23) + (leading >> 8);
    return v_zero_unless(length != 0, cut - (vbits)((leading & 0xFE) > (random >> 9 & 0xFE))) | (n & TW_SIGN);
}

/* Coefficients of the piecewise linear functions, from the low bits of `code`. Neither form has denormals; the 8-bit
 * one is 0 when all its bits are set, and the 16-bit one when all its exponent's are. */
TW_INLINE vbits coefficient_of_8_bits(vbits code) {
    const vbits value = (code << 24 & TW_SIGN) | (127 - (code >> 4 & 7)) << 23 | (code & 15) << 19;
    return v_zero_unless((code & 0xFF) != 0xFF, value);
}

TW_INLINE vbits coefficient_of_16_bits(vbits code) {
    const vbits size = ((code & 0x7FFF) << 13) + (112U << 23);
    return (code << 16 & TW_SIGN) | v_zero_unless((code & 0x7C00) != 0x7C00, size);
}

/* One of three, for |x| below 1, below 2 and beyond. */
TW_INLINE vbits piece_of_3(vbits x, vbits first, vbits second, vbits third) {
    return v_where(v_exponent(x) < 127, first, v_where(v_exponent(x) == 127, second, third));
}

/* In a table of six, each of the three is a pair. The high halves start at 0.5, at 1.5 and at `last_start`. */
TW_INLINE vbits half_of_piece(vbits x, vbits pair, float last_start) {
    const vbits middle =
        piece_of_3(x, (vbits)v_splat_float(0.5F), (vbits)v_splat_float(1.5F), (vbits)v_splat_float(last_start));
    return coefficient_of_16_bits(v_where(v_magnitude(x) < (vint)middle, pair, pair >> 16));
}

/* In a whole register, each row of eight lanes moves up by one. Its first gets its last if it `wraps`, or else 0. */
TW_INLINE void rotate_rows(uint32_t to[32], const uint32_t from[32], bool wraps) {
    memmove(to + 1, from, 31 * sizeof *to);
    for (size_t first = 0; first < 32; first += 8) {
        to[first] = wraps ? from[first + 7] : 0;
    }
}

TW_INLINE vbits with_sign_bit(vbits x, vbits sign) { return with_field(x, sign, v_splat(TW_SIGN)); }
