/* The vector unit's bounded functions against the C library in double precision. */
#include <math.h>
#include <string.h>

#include "support/vector_tiles.h"

static double reciprocal(double x) { return 1 / x; }
static double rsqrt(double x) { return 1 / sqrt(x); }
static double sigmoid(double x) { return 1 / (1 + exp(-x)); }
static double silu(double x) { return x * sigmoid(x); }
static double gelu(double x) { return x / 2 * erfc(-x / M_SQRT2); }
static double gelu_tanh(double x) { return x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))); }
static double tanh_shrink(double x) { return x - tanh(x); }
static double tanh_derivative(double x) { return pow(cosh(x), -2); }
static double mish(double x) { return x * tanh(log1p(exp(x))); }

typedef struct {
    tw_vector_op op;
    double (*reference)(double);
    double low, high, relative, absolute;
} function_case;

static const function_case cases[] = {
    {TW_VECTOR_EXP, exp, -87, 88, 1.2e-7, 0},
    {TW_VECTOR_EXP2, exp2, -125, 127, 1.2e-7, 0},
    {TW_VECTOR_EXPM1, expm1, -2, 2, 1.2e-7, 0},
    {TW_VECTOR_RECIP, reciprocal, -100, 100, 6e-8, 0},
    {TW_VECTOR_SQRT, sqrt, 0, 1000, 6e-8, 0},
    {TW_VECTOR_RSQRT, rsqrt, 0, 1000, 1.2e-7, 0},
    {TW_VECTOR_CBRT, cbrt, -1000, 1000, 1.2e-7, 0},
    {TW_VECTOR_LOG, log, 0, 10, 1.2e-7, 0},
    {TW_VECTOR_LOG2, log2, 0, 10, 2.4e-7, 0}, /* the card scales a natural logarithm, and so rounds twice more */
    {TW_VECTOR_LOG1P, log1p, -1, 3, 1.2e-7, 0},
    {TW_VECTOR_SIN, sin, -1000, 1000, 1.2e-7, 0},
    {TW_VECTOR_COS, cos, -1000, 1000, 1.2e-7, 0},
    {TW_VECTOR_TANH, tanh, -10, 10, 1.2e-7, 0},
    {TW_VECTOR_ERF, erf, -5, 5, 1.2e-7, 0},
    {TW_VECTOR_SIGMOID, sigmoid, -80, 80, 2.4e-7, 0},
    {TW_VECTOR_SILU, silu, -80, 80, 3e-7, 0},
    {TW_VECTOR_GELU, gelu, -10, 10, 2e-7, 5e-8},
    {TW_VECTOR_GELU_TANH, gelu_tanh, -10, 10, 3e-7, 5e-8},
    {TW_VECTOR_TANHSHRINK, tanh_shrink, -3, 3, 5e-7, 1e-18},
    {TW_VECTOR_TANH_DERIVATIVE, tanh_derivative, -30, 30, 5e-7, 0},
    {TW_VECTOR_MISH, mish, -30, 30, 5e-7, 0},
};

static void check_function(const function_case *test, uint64_t *seed) {
    /* A logarithm to another base is given 1 / log(base). */
    const uint32_t scale[3] = {test->op == TW_VECTOR_LOG2 ? 0x3FB8AA3B : 0x3F800000};
    float x[1024];
    float y[1024];
    for (uint32_t i = 0; i < 1024; i++) {
        x[i] = (float)(test->low + (test->high - test->low) * ldexp((double)tw_random(seed), -64));
    }
    tw_tile tiles[3] = {0};
    memcpy(tiles[0].at, x, sizeof x);
    tiles[0] = run_in_every_form(TW_VECTOR_WORD(test->op, TW_VECTOR_ALL_FACES, 0), scale, tiles, true);
    memcpy(y, tiles[0].at, sizeof y);
    for (uint32_t i = 0; i < 1024; i++) {
        const double want = test->reference(x[i]);
        if (!(fabs(y[i] - want) <= test->relative * fabs(want) + test->absolute)) {
            fail_msg("%s of %.9g is %.9g, not %.9g", tw_vector_describe(test->op).name, x[i], y[i], want);
        }
    }
}

static void functions_keep_their_bounds(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; i < 16 * TW_COUNT_OF(cases); i++) {
        check_function(&cases[i % TW_COUNT_OF(cases)], &seed);
    }
}

/* Masked attention scores and saturated activations reach these. */
static void the_far_left_tail_is_zero(void **state) {
    (void)state;
    static const tw_vector_op ops[] = {TW_VECTOR_EXP, TW_VECTOR_SIGMOID, TW_VECTOR_SILU, TW_VECTOR_GELU,
                                       TW_VECTOR_GELU_TANH};
    static const float far[] = {-200, -0x1p100F, -INFINITY};
    static const uint32_t unit_scale[3] = {0x3F800000};
    tw_tile tiles[3] = {0};
    memcpy(tiles[0].at, far, sizeof far);
    for (size_t op = 0; op < TW_COUNT_OF(ops); op++) {
        const tw_tile got = run_in_every_form(TW_VECTOR_WORD(ops[op], TW_VECTOR_ALL_FACES, 0), unit_scale, tiles, true);
        for (size_t i = 0; i < TW_COUNT_OF(far); i++) {
            assert_int_equal(got.at[0][i], 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_keep_their_bounds),
        cmocka_unit_test(the_far_left_tail_is_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
