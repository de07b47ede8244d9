/* The approximate functions of ttnn 0.81, in the SFPU's own arithmetic and so with the card's bits. Outside its range
 * each gives what the card does, which may be far from the function. */
#pragma once

#include "base/numbers.h"
#include "tile/vector/instructions.h"

TW_INLINE vbits number(float x) { return (vbits)v_splat_float(x); }

/* The highest power's coefficient comes first. */
OUT_OF_LINE vbits horner(vbits x, const float *coefficients, uint32_t count) {
    vbits y = number(coefficients[0]);
    for (uint32_t i = 1; i < count; i++) {
        y = multiply_add(y, x, number(coefficients[i]));
    }
    return y;
}
#define POLYNOMIAL(x, ...) horner(x, (const float[]){__VA_ARGS__}, TW_COUNT_OF(((const float[]){__VA_ARGS__})))

/* Schraudolph's: a linear function of x, rounded to 8 bits after the point, is taken as the result's pattern. Without
 * the clamp the result is negative below -88, and stops growing at 0.72. */
TW_INLINE vbits approximate_exp(vbits x, vbits scale, bool clamps) {
    const vbits slope = (vbits)(256 * 1.44269504F * (vfloat)scale);
    const vbits line =
        multiply_add(slope, clamps ? maximum(x, (vbits)(-88.5F / (vfloat)scale)) : x, number(32500.818F));
    const vbits size = nearest_magnitude(line, v_splat(clamps ? 0xFFFF : 0x7FFF));
    return clamps ? size << 15 : signed_unless_zero(size << 15, line);
}

/* 2^(x - 127) for x from 0 to 255, as the pattern of its whole part and a polynomial of its 23 bits of fraction. */
TW_INLINE vbits as_fixed_point(vbits x) {
    return shift_either_way((x & TW_FRACTION) | TW_HIDDEN_BIT, (vbits)v_exponent(x) - 127, true);
}

TW_INLINE vbits quadratic_exp(vbits x) {
    const vbits fixed =
        as_fixed_point(clamp(multiply_add(x, number(1.44269502F), number(127)), number(0), number(255)));
    const vbits fraction = magnitude_to_float(fixed & TW_FRACTION);
    return with_exponent(POLYNOMIAL(fraction, 4.791750143340323e-15F, 7.839635491371155e-08F, 1.0017248F), fixed >> 23);
}

/* One correction of an estimate from the bit pattern, or two. It is 1 / sqrt(x) if `inverted`. */
TW_INLINE vbits refined_root(vbits x, bool approximate, bool inverted) {
    vbits y = (approximate ? 0x5F0B3892 : 0x5F1110A0) - (x >> 1);
    vbits root = multiply(x, y);
    if (approximate) {
        const vbits factor = multiply_add(y ^ TW_SIGN, root, number(1.89099014875F));
        return inverted ? multiply(y, factor) : v_where(x == TW_EXPONENT, root, multiply(root, factor));
    }
    const vbits square = multiply(y ^ TW_SIGN, root);
    y = multiply(y, multiply_add(square, add(square, number(2.2533049F)), number(2.2825186F)));
    root = multiply(x, y);
    const vbits error = multiply_add(y ^ TW_SIGN, root, number(1));
    if (inverted) {
        return multiply_add(error, add_exponent(y, v_splat(-1)), y);
    }
    return v_where(has_sign(x - TW_EXPONENT), multiply_add(error, multiply(root, number(0.5F)), root), y);
}

/* The fast variant does not look for negative numbers. */
TW_INLINE vbits routine_sqrt(vbits x, bool approximate, bool fast) {
    const vbits y = refined_root(x, approximate, false);
    return fast ? y : v_where(magnitude(x) == 0, x, v_where(has_sign(x), v_splat(TW_NAN), y));
}

TW_INLINE vbits routine_rsqrt(vbits x, bool approximate, bool fast) {
    const vbits y = refined_root(x, approximate, true);
    return v_where((x == TW_EXPONENT) | (magnitude(x) == 0), TW_EXPONENT - x,
                   fast ? y : v_where(has_sign(x), v_splat(TW_NAN), y));
}

/* x is 2^e (1 + m), with m from -0.25 to 0.5. The polynomial's degree goes by the width of Dest, and the "approximate"
 * variant only leaves -0 and denormals as they are. `scale` is 1 / log(base), or NULL. */
TW_INLINE vbits routine_log(vbits x, uint32_t switches, const vbits *scale, bool base_is_two) {
    x = switches & TW_VECTOR_VARIANT ? x : add(x, number(0));
    const vbits power = (x - number(0.75F)) & ~TW_FRACTION;
    const vbits e = with_sign_bit(magnitude_to_float(absolute_int(power)), power);
    const vbits m = subtract(x - power, number(1));
    const vbits tail = switches & TW_VECTOR_NARROW
                           ? POLYNOMIAL(m, -0.25F, 0x1.744p-2F, -0x1.008p-1F)
                           : POLYNOMIAL(m, -0x1.92cp-5F, 0x1.b84p-4F, -0x1.0c4p-3F, 0x1.274p-3F, -0x1.55p-3F,
                                        0x1.998p-3F, -0x1.00001ap-2F, 0x1.555572p-2F, -0.5F);
    vbits y = multiply_add(tail, multiply(m, m), m);
    if (base_is_two) {
        y = multiply_add(e, number(0x1p-23F), multiply(y, *scale));
    } else {
        y = multiply_add(e, number(0.693147182F * 0x1p-23F), y);
        y = scale ? multiply(y, *scale) : y;
    }
    const vbits half = add_exponent(x, v_splat(-1)); /* of 0, it wraps to infinity */
    return v_where(has_sign(x), v_splat(TW_NAN), v_where(is_special(half), multiply(y, half), y));
}

/* Six straight lines through |x|, each a slope and an offset. They start at 0, 0.5, 1, 1.5, 2 and 3. */
TW_INLINE vbits six_lines(vbits x, const float lines[6][2]) {
    static const float starts[] = {0, 0.5F, 1, 1.5F, 2, 3};
    vbits slope = number(lines[0][0]);
    vbits offset = number(lines[0][1]);
    TW_UNROLL
    for (uint32_t i = 1; i < TW_COUNT_OF(starts); i++) {
        const vint reached = v_magnitude(x) >= (vint)number(starts[i]);
        slope = v_where(reached, number(lines[i][0]), slope);
        offset = v_where(reached, number(lines[i][1]), offset);
    }
    return multiply_add(slope, magnitude(x), offset);
}

TW_INLINE vbits approximate_gelu(vbits x) {
    static const float lines[6][2] = {{0x1.8acp-3F, -0x1.b6p-14F}, {0x1.f9cp-2F, -0x1.488p-3F},
                                      {0x1.3ccp-1F, -0x1.1e4p-2F}, {0x1.384p-1F, -0x1.0dcp-2F},
                                      {0x1.148p-1F, -0x1.e9p-4F},  {0.5F, 0}};
    return multiply_add(x, number(0.5F), six_lines(x, lines));
}

TW_INLINE vbits approximate_tanh(vbits x) {
    static const float lines[6][2] = {{0x1.ec8p-1F, 0},          {0x1.27p-1F, 0x1.8bp-3F}, {0x1.26p-2F, 0x1.ed8p-2F},
                                      {0x1.8bp-4F, 0x1.894p-1F}, {0x1.4p-5F, 0x1.c4p-1F},  {0, 1}};
    return with_sign_bit(six_lines(x, lines), x);
}

TW_INLINE vbits approximate_sigmoid(vbits x) {
    const vbits slope = piece_of_3(x, number(0x1.dp-3F), number(0x1.1p-2F), number(0));
    const vbits offset = piece_of_3(x, number(0), number(-0x1.8p-5F), number(0.5F));
    return add(with_sign_bit(multiply_add(slope, magnitude(x), offset), x), number(0.5F));
}

/* x / (1 + 2^(-u)), where u is a cubic. */
TW_INLINE vbits approximate_gelu_tanh(vbits x) {
    const vbits factor = multiply_add(multiply(x, x), number(-1.0294324160e-01F), number(-2.3022081852F));
    const vbits fixed = as_fixed_point(clamp(multiply_add(x, factor, number(127)), number(0), number(254)));
    const vbits mantissa = POLYNOMIAL(magnitude_to_float(fixed & TW_FRACTION), 2.7117093617e-30F, 8.8508325543e-23F,
                                      3.4278135885e-15F, 8.2622300113e-08F, 1);
    const vbits divisor = add(with_exponent(mantissa, fixed >> 23), number(1));
    vbits inverse = rough_reciprocal(divisor);
    for (int step = 0; step < 2; step++) {
        inverse = multiply(inverse, multiply_add(divisor ^ TW_SIGN, inverse, number(2)));
    }
    return multiply(x, inverse);
}

/* With u = exp(x), tanh(softplus(x)) is 1 - 2 / ((1 + u)^2 + 1). Below 0 that is rearranged so as not to cancel. */
TW_INLINE vbits approximate_mish(vbits x, bool narrow) {
    const vbits u = narrow ? v_round_away(flushed(quadratic_exp(x)), 7) : quadratic_exp(x);
    const vbits more = add(u, number(1));
    const vbits inverse = rough_reciprocal(multiply_add(more, more, number(1)));
    const vbits weight = v_where(has_sign(x), multiply(multiply(u, add(u, number(2))), inverse),
                                 multiply_add(number(-2), inverse, number(1)));
    return v_where(below(x, number(8)), multiply(x, weight), x);
}

/* A quotient of polynomials, which are longer in kernels that define INP_FLOAT32. */
TW_INLINE vbits approximate_erf(vbits x, bool longer) {
    x = with_sign_bit(minimum(absolute(x), number(10)), x);
    const vbits s = multiply(x, x);
    const vbits above = longer
                            ? POLYNOMIAL(s, -2.8632063387e-10F, 2.7384647439e-08F, 1.7678321456e-05F, 6.1307044234e-04F,
                                         5.6230435148e-03F, 6.2133435160e-02F, 2.1477432549e-01F, 1.1283791065F)
                            : POLYNOMIAL(s, 7.4481184425e-04F, 4.5400281738e-02F, 2.7609212279e-01F, 1.1280932447F);
    const vbits under =
        longer ? POLYNOMIAL(s, -6.7350725691e-12F, -3.5153888689e-09F, 1.3156344494e-06F, 1.3179056987e-04F,
                            1.9545555115e-03F, 1.9642570987e-02F, 1.2961706519e-01F, 5.2367275953e-01F, 1)
               : POLYNOMIAL(s, 2.4813862145e-05F, 8.2844606784e-03F, 1.3675764810e-01F, 5.7439188334e-01F, 1);
    return clamp(multiply(multiply(above, x), rough_reciprocal(under)), number(-1), number(1));
}

/* The arctangent of the lesser size over the greater, moved to the right octant. */
TW_INLINE vbits approximate_atan2(vbits y, vbits x, bool narrow) {
    const float quarter = 0x1.921fb6p-1F;
    const vbits lesser = minimum(magnitude(x), magnitude(y));
    const vbits greater = maximum(magnitude(x), magnitude(y));
    const vbits t = multiply(lesser, rough_reciprocal(greater));
    const vbits s = multiply(t, t);
    const vbits tail = narrow ? POLYNOMIAL(s, -0x1.de8p-5F, 0x1.668p-3F, -0x1.54p-2F)
                              : POLYNOMIAL(s, 0x1.01cp-8F, -0x1.4bcp-6F, 0x1.93p-5F, -0x1.48cp-4F, 0x1.bd4p-4F,
                                           -0x1.24p-3F, 0x1.99938ap-3F, -0x1.555558p-2F);
    vbits angle = multiply_add(multiply(tail, s), t, t);
    angle = v_where(lesser == magnitude(x), subtract(number(2 * quarter), angle), angle);
    angle = v_where(lesser == greater, v_zero_unless(greater != 0, number(quarter)), angle);
    angle = v_where(has_sign(x), subtract(number(4 * quarter), angle), angle);
    return v_where(v_is_nan(greater), v_splat(TW_NAN),
                   with_sign_bit(narrow ? v_round_away(flushed(angle), 7) : angle, y));
}
