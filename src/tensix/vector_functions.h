/* Transcendental functions, to about one unit in the last place. SLEEF's `cinz` forms give the same bits at every
 * width and on every CPU, and what is built on them here uses IEEE's basic operations alone. */
#pragma once

#include <sleef.h>

#include "tensix/vector_arithmetic.h"

#if TW_HOST_LANES == 16
#define SLEEF_CALL(name, bound, ...) Sleef_cinz_##name##f16_##bound##avx512fnofma(__VA_ARGS__)
#elif TW_HOST_LANES == 8
#define SLEEF_CALL(name, bound, ...) Sleef_cinz_##name##f8_##bound##avx(__VA_ARGS__)
#endif

#ifdef SLEEF_CALL
#define UNARY_FROM_SLEEF(name, bound) \
    INLINE floats name##_of(floats x) { return SLEEF_CALL(name, bound, x); }
#define BINARY_FROM_SLEEF(name, bound) \
    INLINE floats name##_of(floats x, floats y) { return SLEEF_CALL(name, bound, x, y); }
#else
#define BY_LANE(name, bound, ...)                                    \
    for (int lane = 0; lane < TW_HOST_LANES; lane++) {               \
        x[lane] = Sleef_cinz_##name##f1_##bound##purec(__VA_ARGS__); \
    }                                                                \
    return x;
#define UNARY_FROM_SLEEF(name, bound) \
    static floats name##_of(floats x) { BY_LANE(name, bound, x[lane]) }
#define BINARY_FROM_SLEEF(name, bound) \
    static floats name##_of(floats x, floats y) { BY_LANE(name, bound, x[lane], y[lane]) }
#endif

UNARY_FROM_SLEEF(exp, u10)
UNARY_FROM_SLEEF(exp2, u10)
UNARY_FROM_SLEEF(expm1, u10)
UNARY_FROM_SLEEF(log, u10)
UNARY_FROM_SLEEF(log2, u10)
UNARY_FROM_SLEEF(log1p, u10)
UNARY_FROM_SLEEF(cbrt, u10)
UNARY_FROM_SLEEF(sin, u10)
UNARY_FROM_SLEEF(cos, u10)
UNARY_FROM_SLEEF(tan, u10)
UNARY_FROM_SLEEF(asin, u10)
UNARY_FROM_SLEEF(acos, u10)
UNARY_FROM_SLEEF(atan, u10)
UNARY_FROM_SLEEF(sinh, u10)
UNARY_FROM_SLEEF(cosh, u10)
UNARY_FROM_SLEEF(tanh, u10)
UNARY_FROM_SLEEF(asinh, u10)
UNARY_FROM_SLEEF(acosh, u10)
UNARY_FROM_SLEEF(atanh, u10)
UNARY_FROM_SLEEF(erf, u10)
UNARY_FROM_SLEEF(erfc, u15)
BINARY_FROM_SLEEF(pow, u10)
BINARY_FROM_SLEEF(atan2, u10)
BINARY_FROM_SLEEF(fmod, )

INLINE floats size_of(floats x) { return (floats)magnitude((bits)x); }
INLINE floats positive_part(floats x) { return pick_float(x < 0, every_float(0), x); }

/* x times a weight that falls to 0 faster than x grows, so that -infinity gives 0. */
INLINE floats weighted(floats x, floats weight) { return pick_float(weight == 0, weight, x * weight); }

INLINE floats sigmoid_of(floats x) { return 1 / (1 + exp_of(-x)); }
INLINE floats normal_below(floats x) { return 0.5F * erfc_of(x * (float)-M_SQRT1_2); }
INLINE floats normal_density(floats x) { return (float)(M_2_SQRTPI * M_SQRT1_2 / 2) * exp_of(-0.5F * x * x); }
INLINE floats softplus_of(floats x) { return positive_part(x) + log1p_of(exp_of(-size_of(x))); }

/* (1 + tanh(u)) / 2 is sigmoid(2u), which does not cancel in the left tail. */
INLINE floats gelu_tanh_of(floats x) {
    return weighted(x, sigmoid_of((float)(2 * M_2_SQRTPI * M_SQRT1_2) * (x + 0.044715F * x * x * x)));
}

INLINE floats tanh_derivative_of(floats x) {
    const floats decay = exp_of(-2 * size_of(x));
    return 4 * decay / ((1 + decay) * (1 + decay));
}

/* Near 0 the difference cancels; there Lambert's continued fraction gives it directly. */
INLINE floats tanh_shrink_of(floats x) {
    const floats square = x * x;
    const floats tail = square / (3 + square / (5 + square / (7 + square / (9 + square / (11 + square / 13)))));
    return pick_float(square < 1, x * tail / (1 + tail), x - tanh_of(x));
}

/* The remainder that has the divisor's sign. */
INLINE floats modulo_of(floats x, floats y) {
    const floats rest = fmod_of(x, y);
    return pick_float((rest != 0) & has_sign((bits)rest ^ (bits)y), rest + y, rest);
}

/* log(base^x + base^y) to that base, given the base's natural logarithm. */
INLINE floats log_add_exp_of(floats x, floats y, float log_base) {
    const floats gap = pick_float(x == y, every_float(0), size_of(x - y));
    return pick_float(x > y, x, y) + log1p_of(exp_of(-gap * log_base)) / log_base;
}

INLINE floats squared(floats x) { return x * x; }
