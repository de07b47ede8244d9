/* What the vector unit computes for one element, each as a loop over an array in every SIMD form.
 *
 * X(name, kind, expression). The inputs are the bit patterns a, b, c and d; `switches` are the word's.
 *   FLOAT     The result is a float's pattern. As Dest takes it, a denormal becomes zero.
 *   PATTERN   The same, stored as it is: it cannot be denormal, or the card leaves it in Dest untouched.
 *   TRUTH     The result is a mask, stored as 1.0 or 0.0.
 *   FUNCTION  The inputs are the floats x, y, z and w, in which denormals are zero, and so is the result.
 *   INTEGER   The result is stored as it is. With TW_VECTOR_SHORT, inputs and result have 16 bits.
 *   TO_FLOAT, TO_INTEGER  Half of each. */
#pragma once

#include <stdint.h>

#include "tile/tile.h"

/* clang-format off */
#define TW_FLOAT_FORMULAS(X) \
    X(copy, FLOAT, a) \
    X(cut, FLOAT, a & TW_BF16_BITS) \
    X(round_even, FLOAT, v_round_even_to_bf16(a)) \
    X(round_away, PATTERN, v_round_away(flushed(a), 7)) \
    X(add, PATTERN, add(a, b)) \
    X(subtract, PATTERN, subtract(a, b)) \
    X(subtract_from, PATTERN, subtract(b, a)) \
    X(multiply, PATTERN, multiply(a, b)) \
    X(multiply_tiles, PATTERN, multiply_tiles(a, b, switches)) \
    X(square, PATTERN, multiply(a, a)) \
    X(multiply_add, PATTERN, multiply_add(a, b, c)) \
    X(add_scaled_product, PATTERN, multiply_add(multiply(d, b), c, a)) \
    X(interpolate, PATTERN, multiply_add(c, subtract(b, a), a)) \
    X(negate, FLOAT, a ^ TW_SIGN) \
    X(absolute, FLOAT, absolute(a)) \
    X(sign, FLOAT, ((a & TW_SIGN) | TW_ONE) & (vbits)(magnitude(a) != 0)) \
    X(floor, FLOAT, round_down(a)) \
    X(ceiling, FLOAT, round_up(a)) \
    X(truncate, FLOAT, round_to_zero(a)) \
    X(fraction, PATTERN, subtract(a, round_to_zero(a))) \
    X(round, FLOAT, round_to_nearest(a)) \
    X(round_scaled, PATTERN, multiply(c, round_to_nearest(multiply(a, b)))) \
    X(maximum, FLOAT, maximum(a, b)) \
    X(minimum, FLOAT, minimum(a, b)) \
    X(clamp, FLOAT, clamp(a, b, c)) \
    X(relu_from, PATTERN, maximum(a, b)) \
    X(relu_up_to, FLOAT, maximum(minimum(a, b), v_splat(0))) \
    X(leaky_relu, FLOAT, v_where(has_sign(a), multiply(a, b), a)) \
    X(threshold, PATTERN, v_where(below(b, a), a, c)) \
    X(heaviside, FLOAT, v_where(magnitude(a) == 0, b, (vbits)~has_sign(a) & TW_ONE)) \
    X(hard_sigmoid, FLOAT, unit_ramp(a, 1.0F / 6, 0.5F)) \
    X(hard_mish, PATTERN, multiply(a, unit_ramp(a, 0.5F, 1))) \
    X(hard_shrink, PATTERN, a & (vbits)below(b, magnitude(a))) \
    X(soft_shrink, FLOAT, v_where(below(b, a), subtract(a, b), add(a, b) & (vbits)below(a, b ^ TW_SIGN))) \
    X(next_after, FLOAT, next_after(a, b, c)) \
    X(mask, PATTERN, v_where(b == 0, c, a)) \
    X(where, PATTERN, v_where(a != 0, b, c))

#define TW_TRUTH_FORMULAS(X) \
    X(equal, TRUTH, x == y) \
    X(unequal, TRUTH, x != y) \
    X(less, TRUTH, x < y) \
    X(at_most, TRUTH, x <= y) \
    X(greater, TRUTH, x > y) \
    X(at_least, TRUTH, x >= y) \
    X(same, TRUTH, a == b) \
    X(not_same, TRUTH, a != b) \
    X(below, TRUTH, below(a, b)) \
    X(not_above, TRUTH, ~below(b, a)) \
    X(above, TRUTH, below(b, a)) \
    X(not_below, TRUTH, ~below(a, b)) \
    X(zero, TRUTH, magnitude(a) == 0) \
    X(not_zero, TRUTH, magnitude(a) != 0) \
    X(negative, TRUTH, (a ^ TW_SIGN) - 1 < TW_EXPONENT) \
    X(not_positive, TRUTH, ((a ^ TW_SIGN) <= TW_EXPONENT) | (a == 0)) \
    X(positive, TRUTH, a - 1 < TW_EXPONENT) \
    X(not_negative, TRUTH, (a <= TW_EXPONENT) | (a == TW_SIGN)) \
    X(sign_bit, TRUTH, has_sign(a)) \
    X(infinity, TRUTH, magnitude(a) == TW_EXPONENT) \
    X(plus_infinity, TRUTH, a == TW_EXPONENT) \
    X(minus_infinity, TRUTH, a == (TW_SIGN | TW_EXPONENT)) \
    X(not_a_number, TRUTH, v_is_nan(a)) \
    X(finite, TRUTH, ~is_special(a)) \
    X(close, TRUTH, is_close(a, b, c, d, switches & TW_VECTOR_VARIANT))

#define TW_INTEGER_FORMULAS(X) \
    X(copy_int, INTEGER, a) \
    X(add_int, INTEGER, a + b) \
    X(subtract_int, INTEGER, a - b) \
    X(subtract_from_int, INTEGER, b - a) \
    X(multiply_int, INTEGER, a * b) \
    X(absolute_int, INTEGER, absolute_int(a)) \
    X(quotient_int, INTEGER, quotient_int(a, b, switches)) \
    X(floor_quotient_int, INTEGER, floor_quotient_int(a, b, switches)) \
    X(remainder_int, INTEGER, a - b * quotient_int(a, b, switches)) \
    X(modulo_int, INTEGER, a - b * floor_quotient_int(a, b, switches)) \
    X(common_divisor, INTEGER, common_divisor(a, b)) \
    X(common_multiple, INTEGER, common_multiple(a, b)) \
    X(maximum_int, INTEGER, maximum_int(a, b, switches)) \
    X(minimum_int, INTEGER, minimum_int(a, b, switches)) \
    X(clamp_int, INTEGER, minimum_int(maximum_int(a, b, switches), c, switches)) \
    X(relu_up_to_int, INTEGER, maximum_int(minimum_int(a, b, switches), v_splat(0), switches)) \
    X(bit_and, INTEGER, a & b) \
    X(bit_or, INTEGER, a | b) \
    X(bit_xor, INTEGER, a ^ b) \
    X(bit_not, INTEGER, ~a) \
    X(shift_left, INTEGER, zero_beyond_31(a << (b & 31), b)) \
    X(shift_right, INTEGER, shift_right(a, b, switches)) \
    X(shift_right_tiles, INTEGER, switches & TW_VECTOR_UNSIGNED ? shift_right(a, b, switches) \
                                                                : zero_beyond_31(shift_right(a, b, 0), b)) \
    X(shift_right_logical, INTEGER, zero_beyond_31(a >> (b & 31), b)) \
    X(equal_int, INTEGER, (vbits)(a == b) & 1) \
    X(unequal_int, INTEGER, (vbits)(a != b) & 1) \
    X(less_int, INTEGER, (vbits)less_int(a, b, switches) & 1) \
    X(at_most_int, INTEGER, (vbits)~less_int(b, a, switches) & 1) \
    X(greater_int, INTEGER, (vbits)less_int(b, a, switches) & 1) \
    X(at_least_int, INTEGER, (vbits)~less_int(a, b, switches) & 1) \
    X(positive_int, INTEGER, -a >> 31) \
    X(not_positive_int, INTEGER, ~-a >> 31) \
    X(where_int, INTEGER, v_where(a != 0, b, c)) \
    X(mask_int, INTEGER, a & (vbits)(b != 0)) \
    X(float_to_int, TO_INTEGER, float_to_int(a, switches)) \
    X(float_to_byte, TO_INTEGER, v_zero_unless(v_exponent(a) < 127 + 31, float_to_int(a, 0) & 0xFF)) \
    X(int_to_float, TO_FLOAT, int_to_float(a, switches)) \
    X(quantize, TO_INTEGER, to_int8(multiply_add(a, b, c))) \
    X(requantize, TO_INTEGER, to_int8(multiply_add(through_magnitude(a), b, c))) \
    X(dequantize, TO_FLOAT, multiply(add(through_magnitude(a), c), b)) \
    X(divide_ints, TO_FLOAT, with_one_nan((vbits)(v_to_float((vint)a) / v_to_float((vint)b))))

#define TW_FUNCTION_FORMULAS(X) \
    X(divide, FUNCTION, x / y) \
    X(divide_into, FUNCTION, y / x) \
    X(divide_into_truncated, FUNCTION, (vfloat)round_to_zero((vbits)(y / x))) \
    X(divide_into_floored, FUNCTION, (vfloat)round_down(v_flush((vbits)(y / x)))) \
    X(add_scaled_quotient, FUNCTION, x + y * w / z) \
    X(remainder, FUNCTION, fmod_of(x, y)) \
    X(modulo, FUNCTION, modulo_of(x, y)) \
    X(reciprocal, FUNCTION, 1 / x) \
    X(sqrt, FUNCTION, square_root(x)) \
    X(rsqrt, FUNCTION, 1 / square_root(x)) \
    X(cbrt, FUNCTION, cbrt_of(x)) \
    X(exp_scaled, FUNCTION, exp_of(x * y)) \
    X(exp2, FUNCTION, exp2_of(x)) \
    X(expm1, FUNCTION, expm1_of(x)) \
    X(log, FUNCTION, log_of(x)) \
    X(log_scaled, FUNCTION, log_of(x) * y) \
    X(log2, FUNCTION, log2_of(x)) \
    X(log1p, FUNCTION, log1p_of(x)) \
    X(times_log, FUNCTION, x * log_of(y)) \
    X(log_add_exp, FUNCTION, log_add_exp_of(x, y, 1)) \
    X(log_add_exp2, FUNCTION, log_add_exp_of(x, y, (float)M_LN2)) \
    X(power, FUNCTION, pow_of(x, y)) \
    X(power_of, FUNCTION, pow_of(y, x)) \
    X(whole_power, FUNCTION, pow_of(x, (vfloat)int_to_float(b, TW_VECTOR_UNSIGNED))) \
    X(sin, FUNCTION, sin_of(x)) \
    X(cos, FUNCTION, cos_of(x)) \
    X(tan, FUNCTION, tan_of(x)) \
    X(asin, FUNCTION, asin_of(x)) \
    X(acos, FUNCTION, acos_of(x)) \
    X(atan, FUNCTION, atan_of(x)) \
    X(atan2, FUNCTION, atan2_of(x, y)) \
    X(sinh, FUNCTION, sinh_of(x)) \
    X(cosh, FUNCTION, cosh_of(x)) \
    X(tanh, FUNCTION, tanh_of(x)) \
    X(asinh, FUNCTION, asinh_of(x)) \
    X(acosh, FUNCTION, acosh_of(x)) \
    X(atanh, FUNCTION, atanh_of(x)) \
    X(erf, FUNCTION, erf_of(x)) \
    X(erfc, FUNCTION, erfc_of(x)) \
    X(sigmoid, FUNCTION, sigmoid_of(x)) \
    X(silu, FUNCTION, weighted(x, sigmoid_of(x))) \
    X(gelu, FUNCTION, weighted(x, normal_below(x))) \
    X(gelu_tanh, FUNCTION, gelu_tanh_of(x)) \
    X(gelu_derivative, FUNCTION, normal_below(x) + weighted(x, normal_density(x))) \
    X(tanh_derivative, FUNCTION, tanh_derivative_of(x)) \
    X(tanh_shrink, FUNCTION, tanh_shrink_of(x)) \
    X(elu, FUNCTION, pick_float(x >= 0, x, y * expm1_of(x))) \
    X(celu, FUNCTION, pick_float(x >= 0, x, y * expm1_of(x * z))) \
    X(selu, FUNCTION, y * pick_float(x >= 0, x, z * expm1_of(x))) \
    X(softplus, FUNCTION, pick_float(x * y > w, x, z * softplus_of(x * y))) \
    X(softsign, FUNCTION, x / (1 + size_of(x))) \
    X(softcap, FUNCTION, y * tanh_of(x * z)) \
    X(mish, FUNCTION, weighted(x, tanh_of(softplus_of(x)))) \
    X(log_sigmoid, FUNCTION, pick_float(x > 4, -y, -softplus_of(-x))) \
    X(xielu, FUNCTION, xielu_of(x, y, z)) \
    X(situ_glu, FUNCTION, 4 * tanh_of(x / 4) * sigmoid_of(x) * (25 * tanh_of(y / 25))) \
    X(clamped_silu_glu, FUNCTION, clamped_silu_glu_of(x, y)) \
    X(inverse_erf, FUNCTION, inverse_erf_of(x)) \
    X(bessel_0, FUNCTION, bessel_series(x, 0)) \
    X(bessel_1, FUNCTION, x / 2 * bessel_series(x, 1)) \
    X(digamma, FUNCTION, digamma_of(x)) \
    X(log_gamma_from_half, FUNCTION, lgamma_of(pick_float(x < 0.5F, 1 - x, x))) \
    X(log_gamma_reflected, FUNCTION, log_gamma_reflected_of(x, y, z)) \
    X(snake, FUNCTION, x + squared(sin_of(x * y)) / z)

/* What the vendor's routines give where a switch asks for speed. */
#define TW_ROUTINE_FORMULAS(X) \
    X(approximate_exp, FLOAT, approximate_exp(a, b, !(switches & TW_VECTOR_VARIANT))) \
    X(approximate_reciprocal, PATTERN, rough_reciprocal(a)) \
    X(routine_sqrt, FLOAT, routine_sqrt(a, switches & TW_VECTOR_APPROXIMATE, switches & TW_VECTOR_VARIANT)) \
    X(routine_rsqrt, FLOAT, routine_rsqrt(a, switches & TW_VECTOR_APPROXIMATE, switches & TW_VECTOR_VARIANT)) \
    X(routine_log, FLOAT, routine_log(a, switches, NULL, false)) \
    X(routine_log_scaled, FLOAT, routine_log(a, switches, (vbits[]){b}, false)) \
    X(routine_log2, FLOAT, routine_log(a, switches, (vbits[]){b}, true)) \
    X(approximate_gelu, PATTERN, approximate_gelu(a)) \
    X(approximate_tanh, PATTERN, approximate_tanh(a)) \
    X(approximate_sigmoid, PATTERN, approximate_sigmoid(a)) \
    X(approximate_gelu_tanh, PATTERN, approximate_gelu_tanh(a)) \
    X(approximate_mish, FLOAT, approximate_mish(a, switches & TW_VECTOR_NARROW)) \
    X(approximate_erf, PATTERN, approximate_erf(a, switches & TW_VECTOR_VARIANT)) \
    X(approximate_atan2, PATTERN, approximate_atan2(a, b, switches & TW_VECTOR_NARROW)) \
    X(approximate_softsign, PATTERN, multiply(a, rough_reciprocal(add(absolute(a), v_splat(TW_ONE))))) \
    X(approximate_quotient, PATTERN, multiply(rough_reciprocal(a), b)) \
    X(approximate_quotient_truncated, FLOAT, round_to_zero(multiply(rough_reciprocal(a), b))) \
    X(approximate_quotient_floored, FLOAT, round_down(multiply(rough_reciprocal(a), b)))

/* Single instructions, for hand-written code. */
#define TW_LANE_FORMULAS(X) \
    X(absolute_in_register, INTEGER, absolute(a)) \
    X(maximum_in_register, INTEGER, maximum(a, b)) \
    X(minimum_in_register, INTEGER, minimum(a, b)) \
    X(difference_is_negative, INTEGER, (a - b) >> 31) \
    X(biased_exponent, INTEGER, (vbits)v_exponent(a)) \
    X(exponent, INTEGER, (vbits)v_exponent(a) - 127) \
    X(mantissa, INTEGER, (a & TW_FRACTION) | TW_HIDDEN_BIT) \
    X(set_exponent, INTEGER, with_exponent(a, b)) \
    X(add_exponent, INTEGER, add_exponent(a, b)) \
    X(set_field, INTEGER, with_field(a, b, c)) \
    X(shift_either_way, INTEGER, shift_either_way(a, b, switches & TW_VECTOR_UNSIGNED)) \
    X(leading_zeros, INTEGER, 32 - bit_length(a)) \
    X(low_product, INTEGER, low_product(a, b)) \
    X(high_product, INTEGER, high_product(a, b)) \
    X(swap_int_form, INTEGER, swap_int_form(a)) \
    X(magnitude_to_float, INTEGER, magnitude_to_float(a)) \
    X(float_to_magnitude, INTEGER, signed_unless_zero(nearest_magnitude(a, b), a & c)) \
    X(rough_reciprocal, INTEGER, rough_reciprocal(a))

#define TW_FORMULAS(X) \
    TW_LANE_FORMULAS(X) TW_FLOAT_FORMULAS(X) TW_TRUTH_FORMULAS(X) TW_INTEGER_FORMULAS(X) TW_FUNCTION_FORMULAS(X) \
    TW_ROUTINE_FORMULAS(X)
/* clang-format on */

#define TW_FORMULA_ENUMERATOR(name, kind, expression) TW_FORMULA_##name,
typedef enum { TW_FORMULAS(TW_FORMULA_ENUMERATOR) TW_FORMULA_COUNT } tw_formula;
#undef TW_FORMULA_ENUMERATOR

enum { TW_FORMULA_INPUTS = 4, TW_FORMULA_STEP = 16 };

/* Element i of an input is at[i & wrap], so that a short array repeats. It has at least TW_FORMULA_STEP elements. */
typedef struct {
    const uint32_t *at;
    uint32_t wrap;
} tw_formula_input;

/* `count` is a multiple of TW_FORMULA_STEP. `out` may be an input that does not repeat. Of the four inputs, only those
 * that the formula names are read. */
typedef void tw_formula_loop(const tw_formula_input *inputs, uint32_t switches, uint32_t *out, uint32_t count);

typedef struct {
    tw_formula_loop *loops[TW_FORMULA_COUNT];
} tw_formula_table;
TW_DECLARE_BACKENDS(const tw_formula_table, tw_formula_loops);

static inline tw_formula_loop *const *tw_formulas(tw_simd simd) {
    return TW_SELECT_BACKEND(tw_formula_loops, simd)->loops;
}
