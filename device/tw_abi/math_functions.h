/* The functions of <cmath> that a kernel may call on variables, each for float and for double.
 *
 * The call CMATH finds a function's arguments where C puts them, and its number, doubled and plus one for double, in
 * a6. It leaves the result where C expects it. A second result follows the first, for the caller to store. */
#pragma once

enum { TW_MATH_WORD_REGISTER = 6 };

/* X(name, the shape of its arguments and results, what computes it on the host) */
#define TW_MATH_FUNCTIONS(X)                \
    X(acos, UNARY, acos)                    \
    X(asin, UNARY, asin)                    \
    X(atan, UNARY, atan)                    \
    X(cos, UNARY, cos)                      \
    X(sin, UNARY, sin)                      \
    X(tan, UNARY, tan)                      \
    X(acosh, UNARY, acosh)                  \
    X(asinh, UNARY, asinh)                  \
    X(atanh, UNARY, atanh)                  \
    X(cosh, UNARY, cosh)                    \
    X(sinh, UNARY, sinh)                    \
    X(tanh, UNARY, tanh)                    \
    X(exp, UNARY, exp)                      \
    X(exp2, UNARY, exp2)                    \
    X(expm1, UNARY, expm1)                  \
    X(log, UNARY, log)                      \
    X(log10, UNARY, log10)                  \
    X(log1p, UNARY, log1p)                  \
    X(log2, UNARY, log2)                    \
    X(logb, UNARY, logb)                    \
    X(cbrt, UNARY, cbrt)                    \
    X(sqrt, UNARY, sqrt)                    \
    X(erf, UNARY, erf)                      \
    X(erfc, UNARY, erfc)                    \
    X(tgamma, UNARY, tgamma)                \
    X(ceil, UNARY, ceil)                    \
    X(floor, UNARY, floor)                  \
    X(nearbyint, UNARY, nearbyint)          \
    X(rint, UNARY, rint)                    \
    X(round, UNARY, round)                  \
    X(trunc, UNARY, trunc)                  \
    X(lgamma, UNARY, log_gamma)             \
    X(atan2, BINARY, atan2)                 \
    X(hypot, BINARY, hypot)                 \
    X(pow, BINARY, pow)                     \
    X(fmod, BINARY, fmod)                   \
    X(remainder, BINARY, remainder)         \
    X(fdim, BINARY, fdim)                   \
    X(fmax, BINARY, fmax)                   \
    X(fmin, BINARY, fmin)                   \
    X(fma, TERNARY, multiply_add)           \
    X(nextafter, STEP, step_towards)        \
    X(ldexp, SCALE, ldexp)                  \
    X(scalbn, SCALE, ldexp)                 \
    X(lround, TO_INT32, round)              \
    X(lrint, TO_INT32, rint)                \
    X(ilogb, TO_INT32, exponent_of)         \
    X(llround, TO_INT64, round)             \
    X(llrint, TO_INT64, rint)               \
    X(frexp, SPLIT_INTEGER, split_exponent) \
    X(modf, SPLIT_REAL, split_fraction)

#define TW_MATH_ENUMERATOR(name, shape, host) TW_MATH_##name,
typedef enum { TW_MATH_FUNCTIONS(TW_MATH_ENUMERATOR) TW_MATH_FUNCTION_COUNT } tw_math_function;
#undef TW_MATH_ENUMERATOR
