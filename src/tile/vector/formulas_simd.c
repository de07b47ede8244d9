/* The loops of formulas.h in one SIMD back end. */
#include "tile/vector/approximations.h"
#include "tile/vector/formulas.h"
#include "tile/vector/functions.h"

/* x * slope + offset, held between 0 and 1. */
TW_INLINE vbits unit_ramp(vbits x, float slope, float offset) {
    return clamp(multiply_add(x, (vbits)v_splat_float(slope), (vbits)v_splat_float(offset)), v_splat(0),
                 v_splat(TW_ONE));
}

/* For a 16-bit Dest, +0 times anything is 0. */
TW_INLINE vbits multiply_tiles(vbits a, vbits b, uint32_t switches) {
    const vbits product = multiply(a, b);
    return none(denormal_or_nan(product)) || !(switches & TW_VECTOR_NARROW)
               ? product
               : v_zero_unless((a != 0) & (b != 0), product);
}

/* `unit` is the pattern of the format's last place. */
TW_INLINE vbits next_after(vbits from, vbits towards, vbits unit) {
    const vbits step = v_where(below(from, towards) ^ has_sign(from), unit, -unit);
    const vbits moved = v_where(magnitude(from) == 0, towards & TW_SIGN, from + v_zero_unless(from != towards, step));
    return v_where(v_is_nan(from) | v_is_nan(towards), v_splat(TW_NAN), moved);
}

TW_INLINE vint is_close(vbits a, vbits b, vbits relative, vbits tolerance, bool nans_are_equal) {
    const vint near = ~below(multiply_add(relative, absolute(b), tolerance), absolute(subtract(a, b)));
    const vint alike = nans_are_equal ? (a == b) | (v_is_nan(a) & v_is_nan(b)) : (a == b) & ~v_is_nan(a);
    return (vint)v_where(is_special(a) | is_special(b), (vbits)alike, (vbits)near);
}

#define INTEGER_BITS (switches & TW_VECTOR_SHORT ? 0xFFFFU : ~0U)
#define KEPT_OF_FLOAT ~0U
#define KEPT_OF_PATTERN ~0U
#define KEPT_OF_TRUTH ~0U
#define KEPT_OF_FUNCTION ~0U
#define KEPT_OF_TO_INTEGER ~0U
#define KEPT_OF_TO_FLOAT INTEGER_BITS
#define KEPT_OF_INTEGER INTEGER_BITS

#define STORED_FLOAT(result) flushed(result)
#define STORED_PATTERN(result) (result)
#define STORED_TRUTH(result) ((vbits)(result)&TW_ONE)
#define STORED_FUNCTION(result) tidy((vbits)(result))
#define STORED_TO_INTEGER(result) (result)
#define STORED_TO_FLOAT(result) (result)
#define STORED_INTEGER(result) ((result)&INTEGER_BITS)

TW_INLINE vbits load(tw_formula_input input, uint32_t i) { return v_load(input.at + (i & input.wrap)); }

/* Macros and not variables, so that the compiler sees only the loads that a formula names. */
#define a (load(in[0], i) & kept)
#define b (load(in[1], i) & kept)
#define c (load(in[2], i) & kept)
#define d (load(in[3], i) & kept)
#define x ((vfloat)flushed(a))
#define y ((vfloat)flushed(b))
#define z ((vfloat)flushed(c))
#define w ((vfloat)flushed(d))

#define DEFINE_LOOP(name, kind, expression)                                                                     \
    static void name##_loop(const tw_formula_input *inputs, uint32_t switches, uint32_t *out, uint32_t count) { \
        const tw_formula_input in[] = {inputs[0], inputs[1], inputs[2], inputs[3]};                             \
        const uint32_t kept = KEPT_OF_##kind;                                                                   \
        (void)switches;                                                                                         \
        for (uint32_t i = 0; i < count; i += TW_WIDTH) {                                                        \
            v_store(out + i, STORED_##kind(expression));                                                        \
        }                                                                                                       \
    }
TW_FORMULAS(DEFINE_LOOP)

#define LIST_LOOP(name, kind, expression) name##_loop,
const tw_formula_table TW_BACKEND(tw_formula_loops) = {{TW_FORMULAS(LIST_LOOP)}};
