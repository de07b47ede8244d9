/* Builds the loops of vector_formulas.h in one SIMD form. The including file names TW_HOST_LANES and TW_LOOPS. */
#pragma once

#include "tensix/vector_formulas.h"
#include "tensix/vector_functions.h"
#include "tensix/vector_integers.h"

/* x * slope + offset, held between 0 and 1. */
INLINE bits unit_ramp(bits x, float slope, float offset) {
    return clamp(multiply_add(x, (bits)every_float(slope), (bits)every_float(offset)), every(0), every(ONE));
}

INLINE ints is_close(bits a, bits b, bits relative, bits tolerance, bool nans_are_equal) {
    const ints near = ~below(multiply_add(relative, absolute(b), tolerance), absolute(subtract(a, b)));
    const ints alike = nans_are_equal ? (a == b) | (is_nan(a) & is_nan(b)) : (a == b) & ~is_nan(a);
    return (ints)pick(is_special(a) | is_special(b), (bits)alike, (bits)near);
}

#define INTEGER_BITS (switches & TW_VECTOR_SHORT ? 0xFFFFU : ~0U)
#define KEPT_OF_FLOAT ~0U
#define KEPT_OF_FLUSHED ~0U
#define KEPT_OF_TRUTH ~0U
#define KEPT_OF_FUNCTION ~0U
#define KEPT_OF_TO_INTEGER ~0U
#define KEPT_OF_TO_FLOAT INTEGER_BITS
#define KEPT_OF_INTEGER INTEGER_BITS

#define STORED_FLOAT(result) flush(result)
#define STORED_FLUSHED(result) (result)
#define STORED_TRUTH(result) ((bits)(result)&ONE)
#define STORED_FUNCTION(result) flush(with_one_nan((bits)(result)))
#define STORED_TO_INTEGER(result) (result)
#define STORED_TO_FLOAT(result) (result)
#define STORED_INTEGER(result) ((result)&INTEGER_BITS)

INLINE bits load(tw_formula_input input, uint32_t i) { return *(const bits_in_memory *)(input.at + (i & input.wrap)); }

/* Macros and not variables, so that the compiler sees only the loads that a formula names. */
#define a (load(in[0], i) & kept)
#define b (load(in[1], i) & kept)
#define c (load(in[2], i) & kept)
#define d (load(in[3], i) & kept)
#define x ((floats)flush(a))
#define y ((floats)flush(b))
#define z ((floats)flush(c))
#define w ((floats)flush(d))

#define DEFINE_LOOP(name, kind, expression)                                                                     \
    static void name##_loop(const tw_formula_input *inputs, uint32_t switches, uint32_t *out, uint32_t count) { \
        const tw_formula_input in[] = {inputs[0], inputs[1], inputs[2], inputs[3]};                             \
        const uint32_t kept = KEPT_OF_##kind;                                                                   \
        (void)switches;                                                                                         \
        for (uint32_t i = 0; i < count; i += TW_HOST_LANES) {                                                   \
            *(bits_in_memory *)(out + i) = STORED_##kind(expression);                                           \
        }                                                                                                       \
    }
TW_FORMULAS(DEFINE_LOOP)

#define LIST_LOOP(name, kind, expression) name##_loop,
tw_formula_loop *const TW_LOOPS[] = {TW_FORMULAS(LIST_LOOP)};
