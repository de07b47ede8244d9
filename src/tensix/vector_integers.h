/* The vector unit's integer operations and conversions. `switches` are those of a TW_VECTOR_WORD. */
#pragma once

#include "tensix/vector_arithmetic.h"
#include "tw_abi/vector_ops.h"

INLINE ints less_int(bits a, bits b, uint32_t switches) {
    const uint32_t bias = switches & TW_VECTOR_UNSIGNED ? 0 : SIGN;
    return (a ^ bias) < (b ^ bias);
}
INLINE bits minimum_int(bits a, bits b, uint32_t switches) { return pick(less_int(a, b, switches), a, b); }
INLINE bits maximum_int(bits a, bits b, uint32_t switches) { return pick(less_int(a, b, switches), b, a); }
INLINE bits absolute_int(bits x) { return with_sign(x, has_sign(x)); }

/* A shift by more than 31 counts as 31. */
INLINE bits shift_right(bits x, bits distance, uint32_t switches) {
    const bits kept = minimum_int(distance, every(31), TW_VECTOR_UNSIGNED);
    return switches & TW_VECTOR_UNSIGNED ? x >> kept : (bits)((ints)x >> (ints)kept);
}

INLINE bits zero_beyond_31(bits shifted, bits distance) { return shifted & (bits)(distance < 32); }

/* Division by zero, which the vendor leaves open, gives 0. */
OUT_OF_LINE bits quotient_int(bits a, bits b, uint32_t switches) {
    const bool has_signs = !(switches & TW_VECTOR_UNSIGNED);
    const bits divisor = has_signs ? absolute_int(b) : b;
    const bits quotient = (has_signs ? absolute_int(a) : a) / pick(b == 0, every(1), divisor) & (bits)(b != 0);
    return has_signs ? with_sign(quotient, has_sign(a ^ b)) : quotient;
}

INLINE bits floor_quotient_int(bits a, bits b, uint32_t switches) {
    const bits quotient = quotient_int(a, b, switches);
    return switches & TW_VECTOR_UNSIGNED ? quotient : quotient + (bits)((quotient * b != a) & has_sign(a ^ b));
}

OUT_OF_LINE bits common_divisor(bits a, bits b) {
    a = absolute_int(a);
    b = absolute_int(b);
    while (any((ints)b)) {
        const bits rest = a % pick(b == 0, every(1), b);
        a = pick(b == 0, a, b);
        b = rest;
    }
    return a;
}

INLINE bits common_multiple(bits a, bits b) {
    return quotient_int(absolute_int(a), common_divisor(a, b), TW_VECTOR_UNSIGNED) * absolute_int(b);
}

/* The whole part of the magnitude, or all ones from 2^32 on. */
INLINE bits whole_part(bits x) {
    const ints shift = 158 - exponent_of(x);
    return (zero_beyond_31(mantissa_of(x) << 8 >> ((bits)shift & 31), (bits)shift)) | (bits)(shift < 0);
}

/* To the nearest integer, ties away from zero, and at most `limit`. */
INLINE bits rounded_magnitude(bits x, uint32_t limit) {
    const bits capped = (bits)smaller((ints)magnitude(x), (ints)every(0x4B000000));
    return minimum_int((whole_part(capped + HIDDEN_ONE) + 1) >> 1, every(limit), TW_VECTOR_UNSIGNED);
}

/* Saturates. To 32 bits it rounds towards zero, to 16 bits to the nearest. */
INLINE bits float_to_int(bits x, uint32_t switches) {
    if (switches & TW_VECTOR_UNSIGNED) {
        return (switches & TW_VECTOR_SHORT ? rounded_magnitude(x, 0xFFFF) : whole_part(x)) & (bits)~has_sign(x);
    }
    const bits limit = every(~SIGN) - (bits)has_sign(x);
    return with_sign(minimum_int(whole_part(x), limit, TW_VECTOR_UNSIGNED), has_sign(x));
}

INLINE bits int_to_float(bits n, uint32_t switches) {
    return (bits)(switches & TW_VECTOR_UNSIGNED ? __builtin_convertvector(n, floats) : to_floats((ints)n));
}
