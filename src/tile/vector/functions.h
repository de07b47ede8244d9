/* Transcendental functions, to about one unit in the last place. SLEEF's `cinz` forms give the same bits at every
 * width and on every CPU, and what is built on them here uses IEEE's basic operations alone. */
#pragma once

#include <math.h>
#include <sleef.h>

#include "tile/vector/arithmetic.h"

#if TW_WIDTH == 16
#define SLEEF_CALL(name, bound, ...) Sleef_cinz_##name##f16_##bound##avx512fnofma(__VA_ARGS__)
#elif TW_WIDTH == 8
#define SLEEF_CALL(name, bound, ...) Sleef_cinz_##name##f8_##bound##avx(__VA_ARGS__)
#endif

#ifdef SLEEF_CALL
#define UNARY_FROM_SLEEF(name, bound) \
    TW_INLINE vfloat name##_of(vfloat x) { return SLEEF_CALL(name, bound, x); }
#define BINARY_FROM_SLEEF(name, bound) \
    TW_INLINE vfloat name##_of(vfloat x, vfloat y) { return SLEEF_CALL(name, bound, x, y); }
#else
#define BY_LANE(name, bound, ...)                                    \
    for (int lane = 0; lane < TW_WIDTH; lane++) {                    \
        x[lane] = Sleef_cinz_##name##f1_##bound##purec(__VA_ARGS__); \
    }                                                                \
    return x;
#define UNARY_FROM_SLEEF(name, bound) \
    static vfloat name##_of(vfloat x) { BY_LANE(name, bound, x[lane]) }
#define BINARY_FROM_SLEEF(name, bound) \
    static vfloat name##_of(vfloat x, vfloat y) { BY_LANE(name, bound, x[lane], y[lane]) }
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
UNARY_FROM_SLEEF(lgamma, u10)
UNARY_FROM_SLEEF(erfc, u15)
BINARY_FROM_SLEEF(pow, u10)
BINARY_FROM_SLEEF(atan2, u10)
BINARY_FROM_SLEEF(fmod, )

TW_INLINE vfloat square_root(vfloat x) {
#if TW_WIDTH == 16
    return _mm512_sqrt_ps(x);
#elif TW_WIDTH == 8
    return _mm256_sqrt_ps(x);
#else
    return (vfloat){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
#endif
}

TW_INLINE vfloat pick_float(vint mask, vfloat yes, vfloat no) { return (vfloat)v_where(mask, (vbits)yes, (vbits)no); }
TW_INLINE vfloat size_of(vfloat x) { return (vfloat)magnitude((vbits)x); }
TW_INLINE vfloat positive_part(vfloat x) { return pick_float(x < 0, v_splat_float(0), x); }

/* x times a weight that falls to 0 faster than x grows, so that -infinity gives 0. */
TW_INLINE vfloat weighted(vfloat x, vfloat weight) { return pick_float(weight == 0, weight, x * weight); }

TW_INLINE vfloat sigmoid_of(vfloat x) { return 1 / (1 + exp_of(-x)); }
TW_INLINE vfloat normal_below(vfloat x) { return 0.5F * erfc_of(x * (float)-M_SQRT1_2); }
TW_INLINE vfloat normal_density(vfloat x) { return (float)(M_2_SQRTPI * M_SQRT1_2 / 2) * exp_of(-0.5F * x * x); }
TW_INLINE vfloat softplus_of(vfloat x) { return positive_part(x) + log1p_of(exp_of(-size_of(x))); }

/* (1 + tanh(u)) / 2 is sigmoid(2u), which does not cancel in the left tail. */
TW_INLINE vfloat gelu_tanh_of(vfloat x) {
    return weighted(x, sigmoid_of((float)(2 * M_2_SQRTPI * M_SQRT1_2) * (x + 0.044715F * x * x * x)));
}

TW_INLINE vfloat tanh_derivative_of(vfloat x) {
    const vfloat decay = exp_of(-2 * size_of(x));
    return 4 * decay / ((1 + decay) * (1 + decay));
}

/* Near 0 the difference cancels; there Lambert's continued fraction gives it directly. */
TW_INLINE vfloat tanh_shrink_of(vfloat x) {
    const vfloat square = x * x;
    const vfloat tail = square / (3 + square / (5 + square / (7 + square / (9 + square / (11 + square / 13)))));
    return pick_float(square < 1, x * tail / (1 + tail), x - tanh_of(x));
}

/* The remainder that has the divisor's sign. */
TW_INLINE vfloat modulo_of(vfloat x, vfloat y) {
    const vfloat rest = fmod_of(x, y);
    return pick_float((rest != 0) & has_sign((vbits)rest ^ (vbits)y), rest + y, rest);
}

/* log(base^x + base^y) to that base, given the base's natural logarithm. */
TW_INLINE vfloat log_add_exp_of(vfloat x, vfloat y, float log_base) {
    const vfloat gap = pick_float(x == y, v_splat_float(0), size_of(x - y));
    return pick_float(x > y, x, y) + log1p_of(exp_of(-gap * log_base)) / log_base;
}

TW_INLINE vfloat squared(vfloat x) { return x * x; }

TW_INLINE vfloat at_most(vfloat x, float limit) { return pick_float(x > limit, v_splat_float(limit), x); }

TW_INLINE vfloat xielu_of(vfloat x, vfloat rise, vfloat fall) {
    return 0.5F * x + pick_float(x > 0, rise * x * x, fall * (expm1_of(at_most(x, -1e-6F)) - x));
}

TW_INLINE vfloat clamped_silu_glu_of(vfloat gate, vfloat up) {
    gate = at_most(gate, 10);
    return weighted(gate, sigmoid_of(gate)) * -at_most(-at_most(up, 10), 10);
}

/* Winitzki's estimate, then Newton's steps. In the tail erfc has the bits that erf has lost. */
OUT_OF_LINE vfloat inverse_erf_of(vfloat x) {
    const vfloat size = size_of(x);
    const vfloat log_rest = log_of((1 - size) * (1 + size));
    const vfloat middle = (float)(M_2_PI / 0.147) + log_rest / 2;
    vfloat root = square_root(size_of(square_root(middle * middle - log_rest / 0.147F) - middle));
    root = pick_float(size < 0.25F, size / (float)M_2_SQRTPI, root);
    for (int step = 0; step < 3; step++) {
        const vfloat excess = pick_float(size < 0.5F, erf_of(root) - size, (1 - size) - erfc_of(root));
        root -= excess * exp_of(root * root) / (float)M_2_SQRTPI;
    }
    return pick_float(size == 1, x * INFINITY, (vfloat)((vbits)root | ((vbits)x & TW_SIGN)));
}

/* The modified Bessel function of order 0 or 1, over (x / 2)^order. The terms suffice until it overflows. */
OUT_OF_LINE vfloat bessel_series(vfloat x, int order) {
    const vfloat ratio = x * x / 4;
    vfloat sum = v_splat_float(1);
    for (int k = 80; k > 0; k--) {
        sum = 1 + sum * (ratio / (float)(k * (k + order)));
    }
    return sum;
}

/* Reflected to the positive side, raised by six with the recurrence, and then by the asymptotic series. */
OUT_OF_LINE vfloat digamma_of(vfloat x) {
    vfloat far = pick_float(x < 0, 1 - x, x);
    vfloat passed = pick_float(x < 0, (float)M_PI / tan_of((float)M_PI * (x - (vfloat)round_to_nearest((vbits)x))),
                               v_splat_float(0));
    for (int step = 0; step < 6; step++) {
        passed += 1 / far;
        far += 1;
    }
    const vfloat small = 1 / (far * far);
    return log_of(far) - 0.5F / far - small * (1.0F / 12 - small * (1.0F / 120 - small / 252)) - passed;
}

/* lgamma(x), given lgamma of the greater of x and 1 - x, and log|sin(pi x)|. */
TW_INLINE vfloat log_gamma_reflected_of(vfloat from_half, vfloat log_sine, vfloat x) {
    const float log_pi = 1.14472989F;
    return pick_float(size_of(x) == INFINITY, size_of(x),
                      pick_float(x < 0.5F, log_pi - log_sine - from_half, from_half));
}
