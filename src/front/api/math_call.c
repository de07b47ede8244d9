/* The functions of <cmath>. The card runs a software library; here the host computes the value, and the processor is
 * charged what that library takes. */
#include <math.h>
#include <string.h>

#include "front/api/calls.h"
#include "spec/math_costs.h"

/* Arguments and results lie in a0 and up: a float in one register, a double in two. */
typedef struct {
    uint32_t *words;
    bool is_double;
} registers;

static uint32_t words_of(registers r, uint32_t values) { return r.is_double ? 2 * values : values; }

static double real(registers r, uint32_t index) {
    double wide = 0;
    float narrow = 0;
    memcpy(&wide, r.words + words_of(r, index), sizeof wide);
    memcpy(&narrow, r.words + words_of(r, index), sizeof narrow);
    return r.is_double ? wide : narrow;
}

/* Hosts differ in the sign of the NaN that they make. */
static void set_real(registers r, uint32_t index, double value) {
    const double wide = isnan(value) ? (double)NAN : value;
    const float narrow = (float)wide;
    memcpy(r.words + words_of(r, index), r.is_double ? (const void *)&wide : &narrow, sizeof narrow * words_of(r, 1));
}

/* As RISC-V converts: out of range, and for a NaN, it saturates. */
static void set_integer(registers r, double whole, int64_t most) {
    const int64_t value = !(whole < (double)most) ? most : whole <= -(double)most - 1 ? -most - 1 : (int64_t)whole;
    memcpy(r.words, &value, sizeof value);
}

static void split_exponent(registers r) {
    int exponent = 0;
    set_real(r, 0, frexp(real(r, 0), &exponent));
    r.words[words_of(r, 1)] = (uint32_t)exponent;
}

static void split_fraction(registers r) {
    double whole = 0;
    set_real(r, 0, modf(real(r, 0), &whole));
    set_real(r, 1, whole);
}

/* The library's is fused only in that a product of floats is exact as a double. */
static double multiply_add(double a, double b, double c) {
    const volatile double product = a * b;
    return product + c;
}

/* lgamma itself writes a global, which threads would share. */
static double log_gamma(double x) { return lgamma_r(x, &(int){0}); }

static double exponent_of(double x) { return x == 0 ? -INT32_MAX : isfinite(x) ? logb(x) : INT32_MAX; }

static void step_towards(registers r) {
    const double from = real(r, 0);
    const double to = real(r, 1);
    set_real(r, 0, r.is_double ? nextafter(from, to) : nextafterf((float)from, (float)to));
}

#define UNARY(host) set_real(r, 0, host(real(r, 0)))
#define BINARY(host) set_real(r, 0, host(real(r, 0), real(r, 1)))
#define TERNARY(host) set_real(r, 0, host(real(r, 0), real(r, 1), real(r, 2)))
#define SCALE(host) set_real(r, 0, host(real(r, 0), (int32_t)r.words[words_of(r, 1)]))
#define TO_INT32(host) set_integer(r, host(real(r, 0)), INT32_MAX)
#define TO_INT64(host) set_integer(r, host(real(r, 0)), INT64_MAX)
#define STEP(host) host(r)
#define SPLIT_INTEGER(host) host(r)
#define SPLIT_REAL(host) host(r)

static void compute(tw_math_function function, registers r) {
    switch (function) {
#define CASE(name, shape, host) \
    case TW_MATH_##name:        \
        shape(host);            \
        break;
        TW_MATH_FUNCTIONS(CASE)  // NOLINT(bugprone-branch-clone): ldexp and scalbn are one function
#undef CASE
    case TW_MATH_FUNCTION_COUNT:
        break;
    }
}

bool tw_call_CMATH(tw_processor *p) {
    const uint32_t word = p->hart.x[TW_A0 + TW_MATH_WORD_REGISTER];
    const registers r = {&p->hart.x[TW_A0], word % 2};
    if (word / 2 >= TW_MATH_FUNCTION_COUNT) {
        return TW_RAISE(p, ILLEGAL_INSTRUCTION, "a call of function %u of <cmath>, which there is not", word / 2);
    }
    compute((tw_math_function)(word / 2), r);
    memset(&p->hart.tags[TW_A0], 0, 4 * sizeof(tw_tag));
    p->state.cycle += tw_math_cycles((tw_math_function)(word / 2), r.is_double);
    return true;
}
