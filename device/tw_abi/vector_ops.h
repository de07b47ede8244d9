/* The vector unit's operations on whole tiles, as kernels describe them to the chip.
 *
 * X(NAME, the vendor's name, Dest operands, accuracy, formula, rounding)
 *   accuracy  EXACT gave the bits of ttnn 0.81 on the vendor's simulator, special values included. The others are
 *             computed accurately instead, but for TW_VECTOR_MODELLED_FORMS. The card is close to that if BOUNDED, and
 *             off by over 1e-4 if APPROXIMATE.
 *   formula   A row of src/tile/vector/formulas.h. Its inputs are the Dest operands, then the call's parameters.
 *   rounding  How a routine that is built for a 16-bit Dest takes its result to bf16: CUT, ties to EVEN or AWAY. */
#pragma once

/* clang-format off */
#define TW_VECTOR_ARITHMETIC_OPS(X) \
    X(FILL, "fill_tile", 0, EXACT, copy, CUT) \
    X(IDENTITY, "identity_tile", 1, EXACT, copy, CUT) \
    X(COPY, "copy_dest_values", 1, EXACT, copy, CUT) \
    X(ADD, "add_binary_tile", 2, EXACT, add, EVEN) \
    X(SUB, "sub_binary_tile", 2, EXACT, subtract, EVEN) \
    X(RSUB, "rsub_binary_tile", 2, EXACT, subtract_from, EVEN) \
    X(MUL, "mul_binary_tile", 2, EXACT, multiply_tiles, EVEN) \
    X(ADD_SCALAR, "add_unary_tile", 1, EXACT, add, CUT) \
    X(SUB_SCALAR, "sub_unary_tile", 1, EXACT, subtract, CUT) \
    X(RSUB_SCALAR, "rsub_unary_tile", 1, EXACT, subtract_from, EVEN) \
    X(MUL_SCALAR, "mul_unary_tile", 1, EXACT, multiply, CUT) \
    X(DIV_SCALAR, "div_unary_tile", 1, EXACT, multiply, CUT) \
    X(SQUARE, "square_tile", 1, EXACT, square, EVEN) \
    X(MAC, "mac_tile", 3, EXACT, multiply_add, AWAY) \
    X(ADDCMUL, "addcmul_tile", 3, EXACT, add_scaled_product, AWAY) \
    X(LERP, "lerp_tile", 3, EXACT, interpolate, EVEN) \
    X(NEGATIVE, "negative_tile", 1, EXACT, negate, CUT) \
    X(ABS, "abs_tile", 1, EXACT, absolute, CUT) \
    X(SIGN, "sign_tile", 1, EXACT, sign, CUT) \
    X(SIGNBIT, "signbit_tile", 1, EXACT, sign_bit, CUT) \
    X(FLOOR, "floor_tile", 1, EXACT, floor, CUT) \
    X(CEIL, "ceil_tile", 1, EXACT, ceiling, CUT) \
    X(TRUNC, "trunc_tile", 1, EXACT, truncate, CUT) \
    X(FRAC, "frac_tile", 1, EXACT, fraction, CUT) \
    X(ROUND, "round_tile", 1, EXACT, round, CUT) \
    X(ROUND_TO_DECIMALS, "round_tile", 1, EXACT, round_scaled, CUT) \
    X(MAX, "binary_max_tile", 2, EXACT, maximum, CUT) \
    X(MIN, "binary_min_tile", 2, EXACT, minimum, CUT) \
    X(MAX_SCALAR, "unary_max_tile", 1, EXACT, maximum, CUT) \
    X(MIN_SCALAR, "unary_min_tile", 1, EXACT, minimum, CUT) \
    X(CLAMP, "clamp_tile", 1, EXACT, clamp, CUT) \
    X(HARDTANH, "hardtanh_tile", 1, EXACT, clamp, CUT) \
    X(RELU, "relu_tile", 1, EXACT, relu_from, CUT) \
    X(RELU_MIN, "relu_min_tile", 1, EXACT, relu_from, CUT) \
    X(RELU_MAX, "relu_max_tile", 1, EXACT, relu_up_to, CUT) \
    X(LEAKY_RELU, "leaky_relu_tile", 1, EXACT, leaky_relu, CUT) \
    X(PRELU, "prelu_tile", 1, EXACT, leaky_relu, CUT) \
    X(THRESHOLD, "threshold_tile", 1, EXACT, threshold, CUT) \
    X(HEAVISIDE, "heaviside_tile", 1, EXACT, heaviside, CUT) \
    X(HARDSIGMOID, "hardsigmoid_tile", 1, EXACT, hard_sigmoid, CUT) \
    X(HARDMISH, "hardmish_tile", 1, EXACT, hard_mish, CUT) \
    X(HARDSHRINK, "hardshrink_tile", 1, EXACT, hard_shrink, CUT) \
    X(SOFTSHRINK, "softshrink_tile", 1, EXACT, soft_shrink, CUT) \
    X(NEXTAFTER, "nextafter_binary_tile", 2, EXACT, next_after, CUT) \
    X(WHERE, "where_tile", 3, EXACT, where, CUT) \
    X(MASK, "mask_tile", 2, EXACT, mask, CUT) \
    X(MASK_POSINF, "mask_posinf_tile", 2, EXACT, mask, CUT)

#define TW_VECTOR_COMPARISON_OPS(X) \
    X(EQ, "eq_binary_tile", 2, EXACT, equal, CUT) \
    X(NE, "ne_binary_tile", 2, EXACT, unequal, CUT) \
    X(LT, "lt_binary_tile", 2, EXACT, less, CUT) \
    X(LE, "le_binary_tile", 2, EXACT, at_most, CUT) \
    X(GT, "gt_binary_tile", 2, EXACT, greater, CUT) \
    X(GE, "ge_binary_tile", 2, EXACT, at_least, CUT) \
    X(EQ_SCALAR, "unary_eq_tile", 1, EXACT, same, CUT) \
    X(NE_SCALAR, "unary_ne_tile", 1, EXACT, not_same, CUT) \
    X(LT_SCALAR, "unary_lt_tile", 1, EXACT, below, CUT) \
    X(LE_SCALAR, "unary_le_tile", 1, EXACT, not_above, CUT) \
    X(GT_SCALAR, "unary_gt_tile", 1, EXACT, above, CUT) \
    X(GE_SCALAR, "unary_ge_tile", 1, EXACT, not_below, CUT) \
    X(EQZ, "eqz_tile", 1, EXACT, zero, CUT) \
    X(NEZ, "nez_tile", 1, EXACT, not_zero, CUT) \
    X(LTZ, "ltz_tile", 1, EXACT, negative, CUT) \
    X(LEZ, "lez_tile", 1, EXACT, not_positive, CUT) \
    X(GTZ, "gtz_tile", 1, EXACT, positive, CUT) \
    X(GEZ, "gez_tile", 1, EXACT, not_negative, CUT) \
    X(LOGICAL_NOT, "logical_not_tile", 1, EXACT, same, CUT) \
    X(ISINF, "isinf_tile", 1, EXACT, infinity, CUT) \
    X(ISPOSINF, "isposinf_tile", 1, EXACT, plus_infinity, CUT) \
    X(ISNEGINF, "isneginf_tile", 1, EXACT, minus_infinity, CUT) \
    X(ISNAN, "isnan_tile", 1, EXACT, not_a_number, CUT) \
    X(ISFINITE, "isfinite_tile", 1, EXACT, finite, CUT) \
    X(ISCLOSE, "isclose_binary_tile", 2, EXACT, close, CUT)

/* These read their operands as the word's TW_VECTOR_UNSIGNED and TW_VECTOR_SHORT say. */
#define TW_VECTOR_INTEGER_OPS(X) \
    X(FILL_INT, "fill_tile_int", 0, EXACT, copy_int, CUT) \
    X(IDENTITY_INT, "identity_tile_uint32", 1, EXACT, copy_int, CUT) \
    X(COPY_INT, "copy_dest_values", 1, EXACT, copy_int, CUT) \
    X(ADD_INT, "add_int_tile", 2, EXACT, add_int, CUT) \
    X(SUB_INT, "sub_int_tile", 2, EXACT, subtract_int, CUT) \
    X(RSUB_INT, "rsub_int_tile", 2, EXACT, subtract_from_int, CUT) \
    X(MUL_INT, "mul_int_tile", 2, EXACT, multiply_int, CUT) \
    X(ADD_SCALAR_INT, "add_unary_tile_int32", 1, EXACT, add_int, CUT) \
    X(SUB_SCALAR_INT, "sub_unary_tile_int32", 1, EXACT, subtract_int, CUT) \
    X(RSUB_SCALAR_INT, "rsub_unary_int32_tile", 1, EXACT, subtract_from_int, CUT) \
    X(NEGATIVE_INT, "negative_tile_int32", 1, EXACT, subtract_from_int, CUT) \
    X(ABS_INT, "abs_tile_int32", 1, EXACT, absolute_int, CUT) \
    X(SIGNBIT_INT, "signbit_tile_int32", 1, EXACT, less_int, CUT) \
    X(DIV_FLOOR_INT, "div_int32_floor_tile", 2, BOUNDED, floor_quotient_int, CUT) \
    X(DIV_TRUNC_INT, "div_int32_trunc_tile", 2, BOUNDED, quotient_int, CUT) \
    X(FMOD_INT, "fmod_int32_tile", 2, EXACT, remainder_int, CUT) \
    X(REMAINDER_INT, "remainder_int32_tile", 2, EXACT, modulo_int, CUT) \
    X(REMAINDER_SCALAR_INT, "remainder_tile_uint32", 1, EXACT, modulo_int, CUT) \
    X(GCD, "gcd_tile", 2, EXACT, common_divisor, CUT) \
    X(LCM, "lcm_tile", 2, BOUNDED, common_multiple, CUT) \
    X(MAX_INT, "binary_max_int32_tile", 2, EXACT, maximum_int, CUT) \
    X(MIN_INT, "binary_min_int32_tile", 2, EXACT, minimum_int, CUT) \
    X(MAX_SCALAR_INT, "unary_max_int32_tile", 1, EXACT, maximum_int, CUT) \
    X(MIN_SCALAR_INT, "unary_min_int32_tile", 1, EXACT, minimum_int, CUT) \
    X(CLAMP_INT, "clamp_tile_int32", 1, EXACT, clamp_int, CUT) \
    X(RELU_INT, "relu_tile_int32", 1, EXACT, maximum_int, CUT) \
    X(RELU_MIN_INT, "relu_min_tile_int32", 1, EXACT, maximum_int, CUT) \
    X(RELU_MAX_INT, "relu_max_tile_int32", 1, EXACT, relu_up_to_int, CUT) \
    X(AND, "bitwise_and_binary_tile", 2, EXACT, bit_and, CUT) \
    X(OR, "bitwise_or_binary_tile", 2, EXACT, bit_or, CUT) \
    X(XOR, "bitwise_xor_binary_tile", 2, EXACT, bit_xor, CUT) \
    X(AND_SCALAR, "bitwise_and_tile", 1, EXACT, bit_and, CUT) \
    X(OR_SCALAR, "bitwise_or_tile", 1, EXACT, bit_or, CUT) \
    X(XOR_SCALAR, "bitwise_xor_tile", 1, EXACT, bit_xor, CUT) \
    X(NOT, "bitwise_not_tile", 1, EXACT, bit_not, CUT) \
    X(SHIFT_LEFT, "binary_left_shift_tile", 2, EXACT, shift_left, CUT) \
    X(SHIFT_RIGHT, "binary_right_shift_tile", 2, EXACT, shift_right_tiles, CUT) \
    X(SHIFT_RIGHT_LOGICAL, "binary_logical_right_shift_tile", 2, EXACT, shift_right_logical, CUT) \
    X(SHIFT_LEFT_SCALAR, "left_shift_tile", 1, EXACT, shift_left, CUT) \
    X(SHIFT_RIGHT_SCALAR, "right_shift_tile", 1, EXACT, shift_right, CUT) \
    X(EQ_INT, "eq_int_tile", 2, EXACT, equal_int, CUT) \
    X(NE_INT, "ne_int_tile", 2, EXACT, unequal_int, CUT) \
    X(LT_INT, "lt_int_tile", 2, EXACT, less_int, CUT) \
    X(LE_INT, "le_int_tile", 2, EXACT, at_most_int, CUT) \
    X(GT_INT, "gt_int_tile", 2, EXACT, greater_int, CUT) \
    X(GE_INT, "ge_int_tile", 2, EXACT, at_least_int, CUT) \
    X(EQ_SCALAR_INT, "unary_eq_tile_int32", 1, EXACT, equal_int, CUT) \
    X(NE_SCALAR_INT, "unary_ne_tile_int32", 1, EXACT, unequal_int, CUT) \
    X(LT_SCALAR_INT, "unary_lt_tile_int32", 1, EXACT, less_int, CUT) \
    X(LE_SCALAR_INT, "unary_le_tile_int32", 1, EXACT, at_most_int, CUT) \
    X(GT_SCALAR_INT, "unary_gt_tile_int32", 1, EXACT, greater_int, CUT) \
    X(GE_SCALAR_INT, "unary_ge_tile_int32", 1, EXACT, at_least_int, CUT) \
    X(GTZ_INT, "gtz_tile_int32", 1, EXACT, positive_int, CUT) \
    X(LEZ_INT, "lez_tile_int32", 1, EXACT, not_positive_int, CUT) \
    X(WHERE_INT, "where_tile", 3, EXACT, where_int, CUT) \
    X(MASK_INT, "mask_tile", 2, EXACT, mask_int, CUT)

#define TW_VECTOR_CONVERSION_OPS(X) \
    X(FLOAT_TO_BF16, "typecast_tile", 1, EXACT, round_even, CUT) \
    X(FLOAT_TO_INT, "typecast_tile", 1, EXACT, float_to_int, CUT) \
    X(FLOAT_TO_UINT8, "typecast_tile", 1, EXACT, float_to_byte, CUT) \
    X(INT_TO_FLOAT, "typecast_tile", 1, EXACT, int_to_float, AWAY) \
    X(QUANT, "quant_tile", 2, EXACT, quantize, CUT) \
    X(REQUANT, "requant_tile", 2, EXACT, requantize, CUT) \
    X(DEQUANT, "dequant_tile", 2, EXACT, dequantize, CUT)

#define TW_VECTOR_FUNCTION_OPS(X) \
    X(DIV, "div_binary_tile", 2, BOUNDED, divide, EVEN) \
    X(DIV_INT, "div_int32_tile", 2, BOUNDED, divide_ints, EVEN) \
    X(RDIV, "rdiv_tile", 1, BOUNDED, divide_into, EVEN) \
    X(RDIV_TRUNC, "rdiv_tile", 1, BOUNDED, divide_into_truncated, CUT) \
    X(RDIV_FLOOR, "rdiv_tile", 1, BOUNDED, divide_into_floored, CUT) \
    X(ADDCDIV, "addcdiv_tile", 3, BOUNDED, add_scaled_quotient, EVEN) \
    X(FMOD, "fmod_binary_tile", 2, BOUNDED, remainder, EVEN) \
    X(FMOD_SCALAR, "fmod_tile", 1, BOUNDED, remainder, EVEN) \
    X(REMAINDER, "remainder_binary_tile", 2, BOUNDED, modulo, EVEN) \
    X(REMAINDER_SCALAR, "remainder_tile", 1, BOUNDED, modulo, EVEN) \
    X(RECIP, "recip_tile", 1, BOUNDED, reciprocal, EVEN) \
    X(SQRT, "sqrt_tile", 1, BOUNDED, sqrt, EVEN) \
    X(RSQRT, "rsqrt_tile", 1, BOUNDED, rsqrt, EVEN) \
    X(CBRT, "cbrt_tile", 1, BOUNDED, cbrt, EVEN) \
    X(EXP, "exp_tile", 1, BOUNDED, exp_scaled, EVEN) \
    X(EXP2, "exp2_tile", 1, BOUNDED, exp2, EVEN) \
    X(EXPM1, "expm1_tile", 1, BOUNDED, expm1, EVEN) \
    X(LOG, "log_tile", 1, BOUNDED, log, EVEN) \
    X(LOG_WITH_BASE, "log_with_base_tile", 1, BOUNDED, log_scaled, EVEN) \
    X(LOG2, "log_with_base_tile", 1, BOUNDED, log2, EVEN) \
    X(LOG1P, "log1p_tile", 1, BOUNDED, log1p, EVEN) \
    X(XLOGY, "xlogy_binary_tile", 2, APPROXIMATE, times_log, EVEN) \
    X(LOGADDEXP, "logaddexp_binary_tile", 2, BOUNDED, log_add_exp, EVEN) \
    X(LOGADDEXP2, "logaddexp2_binary_tile", 2, BOUNDED, log_add_exp2, EVEN) \
    X(POWER, "power_binary_tile", 2, BOUNDED, power, EVEN) \
    X(POWER_SCALAR, "power_tile", 1, BOUNDED, power, EVEN) \
    X(POWER_ITERATIVE, "power_iterative_tile", 1, BOUNDED, whole_power, CUT) \
    X(RPOW, "rpow_tile", 1, BOUNDED, power_of, EVEN) \
    X(SIN, "sin_tile", 1, BOUNDED, sin, EVEN) \
    X(COS, "cos_tile", 1, BOUNDED, cos, EVEN) \
    X(TAN, "tan_tile", 1, BOUNDED, tan, EVEN) \
    X(ASIN, "asin_tile", 1, BOUNDED, asin, EVEN) \
    X(ACOS, "acos_tile", 1, BOUNDED, acos, EVEN) \
    X(ATAN, "atan_tile", 1, BOUNDED, atan, EVEN) \
    X(ATAN2, "atan2_binary_tile", 2, BOUNDED, atan2, EVEN) \
    X(SINH, "sinh_tile", 1, BOUNDED, sinh, EVEN) \
    X(COSH, "cosh_tile", 1, BOUNDED, cosh, EVEN) \
    X(TANH, "tanh_tile", 1, BOUNDED, tanh, EVEN) \
    X(ASINH, "asinh_tile", 1, BOUNDED, asinh, EVEN) \
    X(ACOSH, "acosh_tile", 1, BOUNDED, acosh, EVEN) \
    X(ATANH, "atanh_tile", 1, BOUNDED, atanh, EVEN) \
    X(ERF, "erf_tile", 1, APPROXIMATE, erf, EVEN) \
    X(ERFC, "erfc_tile", 1, APPROXIMATE, erfc, EVEN) \
    X(SIGMOID, "sigmoid_tile", 1, BOUNDED, sigmoid, EVEN) \
    X(SILU, "silu_tile", 1, BOUNDED, silu, EVEN) \
    X(GELU, "gelu_tile", 1, BOUNDED, gelu, EVEN) \
    X(GELU_TANH, "gelu_tanh_tile", 1, BOUNDED, gelu_tanh, EVEN) \
    X(GELU_DERIVATIVE, "gelu_derivative_tile", 1, APPROXIMATE, gelu_derivative, EVEN) \
    X(TANH_DERIVATIVE, "tanh_derivative_tile", 1, BOUNDED, tanh_derivative, EVEN) \
    X(TANHSHRINK, "tanhshrink_tile", 1, BOUNDED, tanh_shrink, EVEN) \
    X(ELU, "elu_tile", 1, BOUNDED, elu, EVEN) \
    X(CELU, "celu_tile", 1, BOUNDED, celu, EVEN) \
    X(SELU, "selu_tile", 1, BOUNDED, selu, EVEN) \
    X(SOFTPLUS, "softplus_tile", 1, APPROXIMATE, softplus, EVEN) \
    X(SOFTSIGN, "softsign_tile", 1, BOUNDED, softsign, EVEN) \
    X(SOFTCAP, "softcap_tile", 1, APPROXIMATE, softcap, EVEN) \
    X(MISH, "mish_tile", 1, BOUNDED, mish, EVEN) \
    X(LOGSIGMOID, "logsigmoid_tile", 2, APPROXIMATE, log_sigmoid, EVEN) \
    X(XIELU, "xielu_tile", 1, BOUNDED, xielu, EVEN) \
    X(SITU_GLU, "situ_glu_tile", 2, APPROXIMATE, situ_glu, EVEN) \
    X(CLAMPED_SILU_GLU, "clamped_silu_glu_tile", 2, BOUNDED, clamped_silu_glu, EVEN) \
    X(ERFINV, "erfinv_tile", 1, APPROXIMATE, inverse_erf, EVEN) \
    X(I0, "i0_tile", 1, BOUNDED, bessel_0, EVEN) \
    X(I1, "i1_tile", 1, APPROXIMATE, bessel_1, EVEN) \
    X(DIGAMMA, "digamma_tile", 1, APPROXIMATE, digamma, EVEN) \
    X(LGAMMA, "lgamma_stirling_tile", 1, APPROXIMATE, log_gamma_from_half, EVEN) \
    X(LGAMMA_FROM_LOG, "lgamma_stirling_float_tile", 2, BOUNDED, log_gamma_from_half, EVEN) \
    X(LGAMMA_REFLECTED, "lgamma_adjusted_tile", 3, BOUNDED, log_gamma_reflected, EVEN) \
    X(SNAKE_BETA, "snake_beta_tile", 3, BOUNDED, snake, EVEN)

/* The functions that have the card's bits in some forms: X(NAME, the switches of which any chooses such a form, formula,
 * rounding). Their rows above then give only the ideal result. */
#define TW_VECTOR_MODELLED_FORMS(X) \
    X(EXP, TW_VECTOR_APPROXIMATE, approximate_exp, CUT) \
    X(RECIP, TW_VECTOR_APPROXIMATE, approximate_reciprocal, CUT) \
    X(SQRT, TW_VECTOR_APPROXIMATE | TW_VECTOR_VARIANT, routine_sqrt, AWAY) \
    X(RSQRT, TW_VECTOR_APPROXIMATE | TW_VECTOR_VARIANT, routine_rsqrt, AWAY) \
    X(LOG, TW_VECTOR_ANY_FORM, routine_log, AWAY) \
    X(LOG_WITH_BASE, TW_VECTOR_ANY_FORM, routine_log_scaled, AWAY) \
    X(LOG2, TW_VECTOR_ANY_FORM, routine_log2, AWAY) \
    X(GELU, TW_VECTOR_APPROXIMATE, approximate_gelu, CUT) \
    X(TANH, TW_VECTOR_APPROXIMATE, approximate_tanh, CUT) \
    X(SIGMOID, TW_VECTOR_APPROXIMATE, approximate_sigmoid, CUT) \
    X(GELU_TANH, TW_VECTOR_APPROXIMATE, approximate_gelu_tanh, AWAY) \
    X(MISH, TW_VECTOR_APPROXIMATE, approximate_mish, AWAY) \
    X(ERF, TW_VECTOR_APPROXIMATE, approximate_erf, CUT) \
    X(ATAN2, TW_VECTOR_APPROXIMATE | TW_VECTOR_NARROW, approximate_atan2, CUT) \
    X(SOFTSIGN, TW_VECTOR_APPROXIMATE, approximate_softsign, CUT) \
    X(RDIV, TW_VECTOR_APPROXIMATE, approximate_quotient, CUT) \
    X(RDIV_TRUNC, TW_VECTOR_APPROXIMATE, approximate_quotient_truncated, CUT) \
    X(RDIV_FLOOR, TW_VECTOR_APPROXIMATE, approximate_quotient_floored, CUT)

/* Not element-wise: the formula combines two elements. */
#define TW_VECTOR_TILE_OPS(X) \
    X(ADD_COLUMN, "sfpu_add_bcast_col", 2, EXACT, add, CUT) \
    X(SUB_COLUMN, "sfpu_sub_bcast_col", 2, EXACT, subtract, CUT) \
    X(MUL_COLUMN, "sfpu_mul_bcast_col", 2, EXACT, multiply, CUT) \
    X(ADD_ROW, "sfpu_add_bcast_row", 2, EXACT, add, CUT) \
    X(SUB_ROW, "sfpu_sub_bcast_row", 2, EXACT, subtract, CUT) \
    X(MUL_ROW, "sfpu_mul_bcast_row", 2, EXACT, multiply, CUT) \
    X(CUMSUM, "cumsum_tile", 1, EXACT, add, CUT) /* a parameter of 0 goes on from the tile before */ \
    X(REDUCE_SUM, "sfpu_reduce", 1, EXACT, add, CUT) \
    X(REDUCE_AVG, "sfpu_reduce", 1, EXACT, add, CUT) \
    X(REDUCE_MAX, "sfpu_reduce", 1, EXACT, maximum, CUT) \
    X(REDUCE_MIN, "sfpu_reduce", 1, EXACT, minimum, CUT) \
    X(REDUCE_SUM_INT, "sfpu_reduce", 1, EXACT, add_int, CUT) \
    X(REDUCE_MAX_INT, "sfpu_reduce", 1, EXACT, maximum_int, CUT) \
    X(REDUCE_MIN_INT, "sfpu_reduce", 1, EXACT, minimum_int, CUT)

#define TW_VECTOR_OPS(X) \
    TW_VECTOR_ARITHMETIC_OPS(X) TW_VECTOR_COMPARISON_OPS(X) TW_VECTOR_INTEGER_OPS(X) TW_VECTOR_CONVERSION_OPS(X) \
    TW_VECTOR_FUNCTION_OPS(X) TW_VECTOR_TILE_OPS(X)
/* clang-format on */

#define TW_VECTOR_ENUMERATOR(name, ...) TW_VECTOR_##name,
typedef enum { TW_VECTOR_OPS(TW_VECTOR_ENUMERATOR) TW_VECTOR_OP_COUNT } tw_vector_op;
#undef TW_VECTOR_ENUMERATOR

/* `faces` has a bit for each face that is computed; the others keep their values. */
#define TW_VECTOR_WORD(op, faces, switches) ((uint32_t)(op) | (uint32_t)(faces) << 10 | (uint32_t)(switches))
#define TW_VECTOR_OP_OF(word) ((word)&1023U)
#define TW_VECTOR_FACES_OF(word) ((word) >> 10 & 15U)
#define TW_VECTOR_ALL_FACES 15U

#define TW_VECTOR_APPROXIMATE 0x4000U
#define TW_VECTOR_NARROW 0x8000U    /* the routine is built for a 16-bit Dest, so its rounding applies */
#define TW_VECTOR_UNSIGNED 0x10000U /* integers have no sign */
#define TW_VECTOR_SHORT 0x20000U    /* integers have 16 bits */
#define TW_VECTOR_BY_ROW 0x40000U   /* a reduction runs along rows and not along columns */
/* exp_tile does not clamp; roots and logarithms skip special cases; erf_tile has its longer polynomials; isclose takes
 * NaNs as equal; a sum is the first step of a column broadcast's routine; the identity stands for Welford's. */
#define TW_VECTOR_VARIANT 0x80000U
#define TW_VECTOR_ANY_FORM (~0U)

/* An init has no faces. With this, its form is not known, so it may have set anything. */
#define TW_VECTOR_UNKNOWN_INIT 0x400U

/* The block of tiles that a reduction covers. Each side is at most 31. */
#define TW_VECTOR_BLOCK(rows, columns) ((uint32_t)(rows) << 25 | (uint32_t)(columns) << 20)
#define TW_VECTOR_ROWS_OF(word) ((word) >> 25 & 31U)
#define TW_VECTOR_COLUMNS_OF(word) ((word) >> 20 & 31U)
