// The arithmetic behind elementary.h, which depends on no setting of a launch.
#pragma once

#include "sfpi.h"

namespace tw_device {

constexpr float infinity = __builtin_bit_cast(float, exponent_field);
constexpr float not_a_number = __builtin_bit_cast(float, exponent_field | 1U << 22);
constexpr float ln2_high = 0.693359375F, ln2_low = -2.12194440e-4F;

// Adding it leaves a float's nearest integer in the low bits.
constexpr float rounding_offset = 0x1.8p23F;

TW_LAZY sfpi::vFloat nearest_integer(sfpi::vFloat x, sfpi::vInt& as_integer) {
    const sfpi::vFloat shifted = x + rounding_offset;
    as_integer = sfpi::as<sfpi::vInt>(shifted) - __builtin_bit_cast(int, rounding_offset);
    return shifted - rounding_offset;
}

TW_LAZY sfpi::vFloat reciprocal(sfpi::vFloat x, int refinements) {
    sfpi::vFloat y = sfpi::approx_recip(x);
    v_if(sfpi::is_normal(y)) {
        for (int i = 0; i < refinements; ++i) {
            y = y * (1.0F - x * y) + y;
        }
    }
    v_endif;
    return y;
}

TW_LAZY sfpi::vFloat exponential(sfpi::vFloat x) {
    const sfpi::vFloat bounded = sfpi::clamp(x, -89.0F, 89.0F);
    sfpi::vInt power;
    const sfpi::vFloat whole = nearest_integer(bounded * 1.44269504F, power);
    const sfpi::vFloat rest = bounded - whole * ln2_high - whole * ln2_low;
    sfpi::vFloat y = sfpi::polynomial(rest, 1.0F, 1.0F, 0.5F, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720, 1.0F / 5040);
    // In two steps, as 2^128 is no float.
    const sfpi::vInt half = power >> 1;
    y = sfpi::ldexp(sfpi::ldexp(y, half), power - half);
    v_if(sfpi::is_nan(x)) { y = x; }
    v_endif;
    return y;
}

// The card's exponential for bf16, good to 0.2%: x / log(2) in fixed point, with a quadratic of its fraction.
TW_LAZY sfpi::vFloat quadratic_exponential(sfpi::vFloat x) {
    const sfpi::vFloat power = sfpi::clamp(x * 1.44269502F + 127.0F, 0.0F, 255.0F);
    const sfpi::vUInt fixed = sfpi::shft(sfpi::exman(power, sfpi::MantissaMode::ImplicitOne), sfpi::exexp(power));
    const auto fraction =
        sfpi::convert<sfpi::vFloat>(sfpi::as<sfpi::vSMag>(fixed & 0x7FFFFF), sfpi::RoundMode::Nearest);
    const sfpi::vFloat mantissa =
        sfpi::polynomial(fraction, 1.0017248F, 7.839635491371155e-08F, 4.791750143340323e-15F);
    return sfpi::setexp(mantissa, sfpi::as<sfpi::vInt>(fixed >> 23));
}

// The card's short logarithm, a cubic of the mantissa. It ignores the sign.
TW_LAZY sfpi::vFloat cubic_logarithm(sfpi::vFloat x) {
    const sfpi::vFloat power = sfpi::convert<sfpi::vFloat>(sfpi::exexp(x), sfpi::RoundMode::Nearest);
    sfpi::vFloat y = power * 0.692871F + sfpi::polynomial(sfpi::setexp(x, 127), -0x1.952992p0F, 0x2.4f5388p0F,
                                                          -0xd.e712ap-4F, 0x2.44734p-4F);
    v_if(x == 0.0F) { y = -infinity; }
    v_endif;
    return y;
}

// The card's approximate root: an estimate from the bit pattern, corrected once.
template <bool inverted, bool skips_special_cases>
TW_INLINE sfpi::vFloat rough_root(sfpi::vFloat x) {
    const sfpi::vUInt bits = sfpi::as<sfpi::vUInt>(x);
    const sfpi::vFloat estimate = sfpi::as<sfpi::vFloat>(sfpi::vUInt(0x5F0B3892) - (bits >> 1));
    const sfpi::vFloat root = x * estimate;
    sfpi::vFloat y = (inverted ? estimate : root) * (1.89099014875F - estimate * root);
    if constexpr (!skips_special_cases) {
        v_if(sfpi::is_neg(x)) { y = not_a_number; }
        v_endif;
    }
    if constexpr (inverted || !skips_special_cases) {
        v_if(bits << 1 == 0) { y = inverted ? sfpi::as<sfpi::vFloat>(bits | exponent_field) : x; }
        v_endif;
    }
    v_if(bits == exponent_field) { y = inverted ? 0.0F : infinity; }
    v_endif;
    return y;
}

template <bool inverted>
TW_INLINE sfpi::vFloat square_root(sfpi::vFloat x) {
    // Halving and negating the bits does that to the exponent, which is close enough for Newton's method.
    sfpi::vFloat y = sfpi::as<sfpi::vFloat>(sfpi::vUInt(0x5F400000) - (sfpi::as<sfpi::vUInt>(x) >> 1));
    for (int i = 0; i < 4; ++i) {
        y = y * (0.5F - x * y * y * 0.5F) + y;
    }
    if constexpr (!inverted) {
        y *= x;
    }
    v_if(sfpi::exexp_nodebias(x) == 0) { y = inverted ? infinity : 0.0F; }
    v_elseif(sfpi::is_neg(x) || sfpi::is_nan(x)) { y = not_a_number; }
    v_elseif(sfpi::is_inf(x)) { y = inverted ? 0.0F : infinity; }
    v_endif;
    return y;
}

TW_LAZY sfpi::vFloat hyperbolic_tangent(sfpi::vFloat x) {
    const sfpi::vFloat size = sfpi::abs(x);
    sfpi::vFloat y = 1.0F - 2.0F * reciprocal(exponential(size + size) + 1.0F, 2);
    // There the subtraction would cancel.
    v_if(size < 0.3F) {
        y = size * sfpi::polynomial(x * x, 1.0F, -1.0F / 3, 2.0F / 15, -17.0F / 315, 62.0F / 2835, -1382.0F / 155925);
    }
    v_elseif(sfpi::is_nan(x)) { y = x; }
    v_endif;
    return sfpi::copysgn(y, x);
}

template <bool fp32_dest>
TW_INLINE sfpi::vFloat rounded_for_dest(sfpi::vFloat x) {
    return fp32_dest ? x : sfpi::float_to_fp16b(x, sfpi::RoundMode::Nearest);
}

}  // namespace tw_device
