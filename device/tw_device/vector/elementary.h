// Elementary functions of one vector, under the names of the vendor's ckernel_sfpu_*.h. Where the card's is accurate in
// fp32, ours is within a few units of the last place. Where it is an approximation, ours is the same one.
#pragma once

#include "tw_device/vector/sfpi_math.h"
#include "tw_device/vector/tile_ops.h"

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
TW_ROUTINE_INIT(log_init, TW_VECTOR_LOG | tw_device::vector_form(false, TW_CHOSEN_DEST(2)))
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

TW_LAZY sfpi::vFloat _sfpu_round_to_nearest_int32_(sfpi::vFloat x, sfpi::vInt& as_integer) {
    return tw_device::nearest_integer(x, as_integer);
}

TW_LAZY sfpi::vFloat float32_to_bf16_rne(sfpi::vFloat x) {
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
