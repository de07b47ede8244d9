// Elementary functions of one vector, under the names of the vendor's ckernel_sfpu_*.h. Where the card's is accurate in
// fp32, ours is within a few units of the last place. Where it is an approximation, ours is the same one.
#pragma once

#include "sfpi.h"
#include "tw_device/vector/tile_ops.h"

namespace tw_device {

constexpr float infinity = __builtin_bit_cast(float, exponent_field);
constexpr float not_a_number = __builtin_bit_cast(float, exponent_field | 1U << 22);
constexpr float ln2_high = 0.693359375F, ln2_low = -2.12194440e-4F;

// Adding it leaves a float's nearest integer in the low bits.
constexpr float rounding_offset = 0x1.8p23F;

TW_INLINE sfpi::vFloat nearest_integer(sfpi::vFloat x, sfpi::vInt& as_integer) {
    const sfpi::vFloat shifted = x + rounding_offset;
    as_integer = sfpi::as<sfpi::vInt>(shifted) - __builtin_bit_cast(int, rounding_offset);
    return shifted - rounding_offset;
}

TW_INLINE sfpi::vFloat reciprocal(sfpi::vFloat x, int refinements) {
    sfpi::vFloat y = sfpi::approx_recip(x);
    v_if(sfpi::is_normal(y)) {
        for (int i = 0; i < refinements; ++i) {
            y = y * (1.0F - x * y) + y;
        }
    }
    v_endif;
    return y;
}

TW_INLINE sfpi::vFloat exponential(sfpi::vFloat x) {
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
TW_INLINE sfpi::vFloat quadratic_exponential(sfpi::vFloat x) {
    const sfpi::vFloat power = sfpi::clamp(x * 1.44269502F + 127.0F, 0.0F, 255.0F);
    const sfpi::vUInt fixed = sfpi::shft(sfpi::exman(power, sfpi::MantissaMode::ImplicitOne), sfpi::exexp(power));
    const auto fraction =
        sfpi::convert<sfpi::vFloat>(sfpi::as<sfpi::vSMag>(fixed & 0x7FFFFF), sfpi::RoundMode::Nearest);
    const sfpi::vFloat mantissa =
        sfpi::polynomial(fraction, 1.0017248F, 7.839635491371155e-08F, 4.791750143340323e-15F);
    return sfpi::setexp(mantissa, sfpi::as<sfpi::vInt>(fixed >> 23));
}

// The card's short logarithm, a cubic of the mantissa. It ignores the sign.
TW_INLINE sfpi::vFloat cubic_logarithm(sfpi::vFloat x) {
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

TW_INLINE sfpi::vFloat hyperbolic_tangent(sfpi::vFloat x) {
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

// The routines here keep nothing in the programmable constants. The checker is told what the card's keep there.
#define TW_ROUTINE_INIT(name, ...)                          \
    template <auto... choices>                              \
    TW_INLINE void name() {                                 \
        tw_device::note<TW_NOTE_ROUTINE_INIT>(__VA_ARGS__); \
    }

#define TW_ELEMENTARY(name, ...)                  \
    template <auto...>                            \
    TW_INLINE sfpi::vFloat name(sfpi::vFloat x) { \
        return __VA_ARGS__;                       \
    }

namespace ckernel::sfpu {

TW_ROUTINE_INIT(_init_reciprocal_, TW_VECTOR_UNKNOWN_INIT)
TW_ROUTINE_INIT(_init_sfpu_reciprocal_, TW_VECTOR_UNKNOWN_INIT)
TW_ROUTINE_INIT(sfpu_reciprocal_init, tw_device::choice<0, false, choices...> ? TW_VECTOR_IDENTITY : TW_VECTOR_DIV)
TW_ROUTINE_INIT(_init_log_, TW_VECTOR_XLOGY)
TW_ROUTINE_INIT(log_init,
                TW_VECTOR_LOG | tw_device::vector_form(false, tw_device::choice<2, DST_ACCUM_MODE, choices...>))
TW_ROUTINE_INIT(_init_sqrt_, TW_VECTOR_UNKNOWN_INIT)
TW_ROUTINE_INIT(sqrt_init, TW_VECTOR_SQRT | TW_INIT_ACCURATE)
TW_ROUTINE_INIT(rsqrt_init, TW_VECTOR_SQRT | TW_INIT_ACCURATE)
TW_ROUTINE_INIT(sigmoid_init, TW_VECTOR_SIGMOID | TW_INIT_ACCURATE)
TW_ROUTINE_INIT(tanh_init, TW_VECTOR_TANH | TW_INIT_ACCURATE)

template <int refinements = 2, bool = false>
TW_INLINE sfpi::vFloat sfpu_reciprocal_iter(sfpi::vFloat x) {
    if constexpr (refinements > 0) {
        tw_device::note<TW_NOTE_ROUTINE>(TW_VECTOR_DIV);
    }
    return tw_device::reciprocal(x, refinements);
}

template <bool approximate = false, bool = true>
TW_INLINE sfpi::vFloat sfpu_reciprocal(sfpi::vFloat x) {
    return sfpu_reciprocal_iter<(approximate ? 0 : 2)>(x);
}

// As on the card, this one drops the sign.
TW_ELEMENTARY(_reciprocal_compat_, tw_device::reciprocal(sfpi::abs(x), 2))
TW_ELEMENTARY(_sfpu_exp_fp32_accurate_, tw_device::exponential(x))
TW_ELEMENTARY(_sfpu_exp_fp32_accurate_unsafe_, tw_device::exponential(x))
TW_ELEMENTARY(_calculate_log_body_no_init_, tw_device::cubic_logarithm(x))
TW_ELEMENTARY(sfpu_sqrt_custom, tw_device::square_root<false>(x))
TW_ELEMENTARY(_sfpu_tanh_fp32_accurate_, tw_device::note<TW_NOTE_ROUTINE>(TW_VECTOR_TANH),
              tw_device::hyperbolic_tangent(x))

template <bool fp32_dest>
TW_INLINE sfpi::vFloat _sfpu_exp_21f_bf16_(sfpi::vFloat x) {
    return tw_device::rounded_for_dest<fp32_dest>(tw_device::quadratic_exponential(x));
}

template <bool fp32_dest>
TW_INLINE sfpi::vFloat _sfpu_exp_accurate_(sfpi::vFloat x) {
    return fp32_dest ? tw_device::exponential(x) : _sfpu_exp_21f_bf16_<false>(x);
}

template <bool fp32_dest = true>
TW_INLINE sfpi::vFloat _sfpu_sigmoid_(sfpi::vFloat x) {
    const sfpi::vFloat decay = fp32_dest ? tw_device::exponential(-x) : tw_device::quadratic_exponential(-x);
    return sfpu_reciprocal_iter<(fp32_dest ? 2 : 1)>(decay + 1.0F);
}

template <bool approximate = false, bool inverted = false, bool skips_special_cases = false>
TW_INLINE sfpi::vFloat _calculate_sqrt_body_(sfpi::vFloat x) {
    tw_device::note<TW_NOTE_ROUTINE>(TW_VECTOR_SQRT | tw_device::vector_form(approximate, true));
    return approximate ? tw_device::rough_root<inverted, skips_special_cases>(x) : tw_device::square_root<inverted>(x);
}

TW_INLINE sfpi::vFloat _sfpu_round_to_nearest_int32_(sfpi::vFloat x, sfpi::vInt& as_integer) {
    return tw_device::nearest_integer(x, as_integer);
}

TW_INLINE sfpi::vFloat float32_to_bf16_rne(sfpi::vFloat x) {
    const sfpi::vUInt bits = sfpi::as<sfpi::vUInt>(x);
    return sfpi::as<sfpi::vFloat>((bits + (bits >> 16 & 1) + 0x7FFF) & 0xFFFF0000U);
}

// The constant comes first.
struct PolynomialEvaluator {
    template <typename Value>
    static TW_INLINE Value eval(Value x, const auto& constant, const auto&... higher) {
        if constexpr (sizeof...(higher) == 0) {
            return constant;
        } else {
            return x * eval(x, higher...) + constant;
        }
    }
};

}  // namespace ckernel::sfpu

#include "compat/elementary.h"
