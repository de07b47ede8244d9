#include "front/hw/extensions/float_math.h"

#include <math.h>

#include "tile/vector/arithmetic.h"

static int fraction_bits(tw_float_width width) { return width == TW_HALF ? 10 : 23; }
static int least_exponent(tw_float_width width) { return width == TW_HALF ? -14 : -126; }
static uint32_t least_normal(tw_float_width width) { return 1U << fraction_bits(width); }
static uint32_t infinity(tw_float_width width) { return tw_float_sign(width) - least_normal(width); }
static uint32_t size_of(uint32_t x, tw_float_width width) { return x & (tw_float_sign(width) - 1); }

double tw_float_value(uint32_t x, tw_float_width width) {
    const uint32_t size = size_of(x, width);
    const uint32_t binade = size < least_normal(width) ? 0 : size / least_normal(width) - 1;
    const double finite =
        ldexp(size - binade * least_normal(width), (int)binade + least_exponent(width) - fraction_bits(width));
    const double value = size < infinity(width) ? finite : size == infinity(width) ? INFINITY : NAN;
    return x & tw_float_sign(width) ? -value : value;
}

uint32_t tw_float_from(double value, tw_float_width width) {
    if (isnan(value)) {
        return infinity(width) | least_normal(width) / 2;
    }
    const double size = fmin(fabs(value), ldexp(1, 2 - least_exponent(width)));
    const int exponent = ilogb(fmax(size, ldexp(1, least_exponent(width))));
    const uint32_t mantissa = (uint32_t)nearbyint(ldexp(size, fraction_bits(width) - exponent));
    return (signbit(value) ? tw_float_sign(width) : 0) |
           ((uint32_t)(exponent - least_exponent(width)) * least_normal(width) + mantissa);
}

uint32_t tw_float_to_integer(double value, uint32_t bits, bool is_signed) {
    const double end = ldexp(1, (int)bits - is_signed);
    return (uint32_t)(int64_t)fmax(fmin(nearbyint(value), end - 1), is_signed ? -end : 0);
}

static uint32_t flush(uint32_t x, tw_float_width width) {
    return size_of(x, width) < least_normal(width) ? x & tw_float_sign(width) : x;
}

static double operand(uint32_t x, tw_float_width width) { return tw_float_value(flush(x, width), width); }

/* A double has room for twice the bits and two more, so rounding twice does no harm. */
uint32_t tw_float_add(uint32_t a, uint32_t b, tw_float_width width) {
    return flush(tw_float_from(operand(a, width) + operand(b, width), width), width);
}

uint32_t tw_float_multiply(uint32_t a, uint32_t b, tw_float_width width) {
    return flush(tw_float_from(operand(a, width) * operand(b, width), width), width);
}

uint32_t tw_float_multiply_add(uint32_t a, uint32_t b, uint32_t c, uint32_t negations) {
    return multiply_add(v_splat(a ^ (negations >> 1) << 31), v_splat(b), v_splat(c ^ negations << 31))[0];
}

uint32_t tw_float_extreme(uint32_t a, uint32_t b, bool is_maximum, tw_float_width width) {
    const double x = tw_float_value(a, width);
    const double y = tw_float_value(b, width);
    if (isnan(x) || isnan(y)) {
        return tw_float_from(isnan(x) ? y : x, width);
    }
    return (x < y || (x == y && signbit(x))) == is_maximum ? b : a;
}

uint32_t tw_float_inject_sign(uint32_t a, uint32_t b, uint32_t mode, tw_float_width width) {
    return size_of(a, width) | ((mode == 0 ? b : mode == 1 ? ~b : a ^ b) & tw_float_sign(width));
}

uint32_t tw_float_class(uint32_t x, tw_float_width width) {
    const uint32_t size = size_of(x, width);
    if (size > infinity(width)) {
        return size & least_normal(width) / 2 ? 1U << 9 : 1U << 8;
    }
    const uint32_t from_zero = (size != 0) + (size >= least_normal(width)) + (size == infinity(width));
    return x & tw_float_sign(width) ? 8U >> from_zero : 16U << from_zero;
}
