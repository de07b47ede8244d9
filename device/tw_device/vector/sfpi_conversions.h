// SFPI's conversions between number formats, under their present and their older names.
#pragma once

#include "tw_device/vector/sfpi_functions.h"

namespace sfpi {

// Blackhole rounds ties away from zero, whatever an older release called that.
enum class RoundMode {
    Nearest,
    NearestStochastic,
    Zero,
    NearestAway = Nearest,
    NearestEven = Nearest,
    Stochastic = NearestStochastic
};

}  // namespace sfpi

namespace tw_device {

// Older releases pass an int.
struct Rounding {
    constexpr Rounding(sfpi::RoundMode named = sfpi::RoundMode::NearestStochastic) : mode(named) {}
    constexpr Rounding(int stochastic) : mode(static_cast<sfpi::RoundMode>(stochastic)) {}
    sfpi::RoundMode mode;
};

template <typename Type>
TW_INLINE Handle narrowed(sfpi::vFloat x, Rounding rounding) {
    using namespace sfpi;
    if (rounding.mode != RoundMode::Nearest) {
        TW_REFUSE("sfpi::convert from a float, other than to the nearest");
    }
    if constexpr (__is_same(Type, vFloat16b)) {
        return TW_LANES(TO_BF16, x);
    } else if constexpr (Derived<Type, vUInt16>) {
        return TW_LANES(TO_MAGNITUDE, x, (__is_same(Type, vUInt8) ? 0xFF : 0xFFFF), 0);
    } else if constexpr (Derived<Type, vSMag16>) {
        return TW_LANES(TO_MAGNITUDE, x, (__is_same(Type, vSMag8) ? 0x7F : 0x7FFF), sign_field);
    } else {
        static_assert(__is_same(Type, vFloat16a), "a vFloat converts to a float or an integer of 16 bits or fewer");
        TW_REFUSE("sfpi::convert to vFloat16a");
        return x.get();
    }
}

}  // namespace tw_device

namespace sfpi {

template <tw_device::Derived<tw_device::Vector> To, tw_device::Derived<tw_device::Vector> From>
TW_INLINE To convert(const From& x, tw_device::Rounding rounding = {}) {
    using tw_device::Derived;
    if constexpr (Derived<From, To>) {
        return x;
    } else if constexpr (Derived<From, vFloat>) {
        return To(tw_device::narrowed<To>(x, rounding));
    } else if constexpr (Derived<To, vFloat>) {
        const uint32_t form = rounding.mode == RoundMode::Nearest ? 0 : TW_SFPI_STOCHASTIC;
        return convert<To>(vFloat(TW_LANES(TO_FLOAT | form, convert<vSMag>(x))), rounding);
    } else {
        static_assert(__is_same(To, vInt) || __is_same(To, vSMag), "an integer converts to vFloat, vInt or vSMag");
        return To(Derived<From, vUInt> ? x.get() : TW_LANES(SWAP_INT_FORM, x));
    }
}

// Despite their names, the older forms take and give sign and magnitude.
TW_LAZY vFloat int32_to_float(const tw_device::Vector& x, tw_device::Rounding rounding = {}) {
    return convert<vFloat>(as<vSMag>(x), rounding);
}

#define TW_OLDER_CONVERSION(Result, name, Narrow)                      \
    TW_LAZY Result name(vFloat x, tw_device::Rounding rounding = {}) { \
        return tw_device::narrowed<Narrow>(x, rounding);               \
    }
TW_OLDER_CONVERSION(vUInt, float_to_uint16, vUInt16)
TW_OLDER_CONVERSION(vUInt, float_to_uint8, vUInt8)
TW_OLDER_CONVERSION(vInt, float_to_int16, vSMag16)
TW_OLDER_CONVERSION(vInt, float_to_int8, vSMag8)
TW_OLDER_CONVERSION(vFloat, float_to_fp16b, vFloat16b)

}  // namespace sfpi
