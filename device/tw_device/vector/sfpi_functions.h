// SFPI's functions on the fields of a float, on integers and across lanes, under their present and their older names.
#pragma once

#include "tw_device/vector/sfpi_operators.h"

namespace tw_device {

constexpr uint32_t sign_field = 0x80000000, exponent_field = 0x7F800000, fraction_field = 0x007FFFFF;

template <typename Type>
struct Ordered {
    Type first, second;
};

}  // namespace tw_device

namespace sfpi {

enum class ExponentMode { Unbiased, Biased, Debias = Unbiased, NoDebias = Biased };
enum class MantissaMode { FractionOnly, WithUnitBit, ImplicitOne = WithUnitBit };
enum class LdexpMode { Correct, Fast };
enum class LZMode { All, IgnoreSign };
enum class ShiftMode { Logical, Arithmetic };
enum class FractionalHalf { Low, High };
enum class RecipMode { All, IfNegative };

TW_INLINE vInt exexp(vFloat x, ExponentMode mode = ExponentMode::Unbiased) {
    return mode == ExponentMode::Biased ? TW_LANES(BIASED_EXPONENT, x) : TW_LANES(EXPONENT, x);
}

TW_INLINE vMag exman(vFloat x, MantissaMode mode = MantissaMode::FractionOnly) {
    return vMag(mode == MantissaMode::WithUnitBit ? TW_LANES(MANTISSA, x)
                                                  : TW_LANES(SET_FIELD, 0, x, tw_device::fraction_field));
}

TW_INLINE vUInt exsgn(const tw_device::Vector& x) { return as<vUInt>(x) >> 31; }
TW_INLINE vInt exexp_nodebias(vFloat x) { return exexp(x, ExponentMode::Biased); }
TW_INLINE vInt exman8(vFloat x) { return exman(x, MantissaMode::WithUnitBit); }
TW_INLINE vInt exman9(vFloat x) { return exman(x); }

TW_INLINE vFloat copyexp(vFloat x, vFloat from) { return TW_LANES(SET_FIELD, x, from, tw_device::exponent_field); }
TW_INLINE vFloat setexp(vFloat x, int exponent) { return TW_LANES(SET_EXPONENT, x, exponent); }
TW_INLINE vFloat setexp(vFloat x, vInt exponent) { return TW_LANES(SET_EXPONENT, x, exponent); }
TW_INLINE vFloat setexp(vFloat x, const tw_device::Derived<vFloat> auto& from) { return copyexp(x, from); }
TW_INLINE vFloat addexp(vFloat x, int amount) { return TW_LANES(ADD_EXPONENT, x, amount); }

TW_INLINE vFloat copyman(vFloat x, vFloat from) { return TW_LANES(SET_FIELD, x, from, tw_device::fraction_field); }
TW_INLINE vFloat setman(vFloat x, const tw_device::Vector& from) { return copyman(x, as<vFloat>(from)); }
// As on the card, a number that fits the instruction's 12 bits fills the top of the fraction.
TW_INLINE vFloat setman(vFloat x, unsigned fraction) {
    return TW_LANES(SET_FIELD, x, fraction < 4096 ? fraction << 11 : fraction, tw_device::fraction_field);
}

// A two's complement integer or a magnitude that is given a sign keeps its other bits.
template <tw_device::Derived<tw_device::Vector> Type>
TW_INLINE auto copysgn(const Type& x, tw_device::Operand from) {
    const tw_device::Handle result = TW_LANES(SET_FIELD, x, from, tw_device::sign_field);
    if constexpr (tw_device::Derived<Type, vUInt>) {
        return vSMag(result);
    } else {
        return Type(result);
    }
}

template <tw_device::Derived<tw_device::Vector> Type>
TW_INLINE auto setsgn(const Type& x, tw_device::Operand sign) {
    return copysgn(x, sign.is_scalar ? tw_device::Operand(sign.word << 31) : sign);
}

TW_INLINE auto setsgn2(const auto& x, const tw_device::Vector& low_bit) { return copysgn(x, as<vUInt>(low_bit) << 31); }

TW_INLINE vFloat ldexp(vFloat x, vInt power, LdexpMode mode = LdexpMode::Correct) {
    return mode == LdexpMode::Fast ? setexp(x, exexp_nodebias(x) + power) : x * setexp(0.0F, power + 127);
}

TW_INLINE vFloat ldexp(vFloat x, int power, LdexpMode mode = LdexpMode::Correct) {
    return mode == LdexpMode::Fast ? addexp(x, power) : ldexp(x, vInt(power));
}

TW_INLINE vFloat abs(vFloat x) { return TW_LANES(ABSOLUTE, x); }
TW_INLINE vMag abs(const tw_device::Derived<vInt> auto& x) { return vMag(TW_LANES(ABSOLUTE_INT, x)); }
TW_INLINE vMag abs(const tw_device::Derived<vSMag> auto& x) { return as<vMag>(setsgn(x, 0)); }

TW_INLINE vMag lz(const tw_device::Vector& x, LZMode mode = LZMode::All) {
    return vMag(TW_LANES(LEADING_ZEROS, mode == LZMode::All ? x.get() : setsgn(x, 0).get()));
}
TW_INLINE vInt lz_nosgn(const tw_device::Vector& x) { return lz(x, LZMode::IgnoreSign); }

// To the left, or to the right if the distance is negative.
TW_INLINE vUInt shft(vUInt x, tw_device::Operand distance, ShiftMode mode = ShiftMode::Logical) {
    return TW_LANES(SHIFT | (mode == ShiftMode::Logical ? TW_SFPI_UNSIGNED : 0), x, distance);
}
TW_INLINE vInt shft(vInt x, tw_device::Operand distance, ShiftMode mode = ShiftMode::Arithmetic) {
    return shft(as<vUInt>(x), distance, mode);
}

TW_INLINE vMag fractional_mul(const tw_device::Vector& left, const tw_device::Vector& right,
                              FractionalHalf half = FractionalHalf::Low) {
    return vMag(half == FractionalHalf::Low ? TW_LANES(LOW_PRODUCT, left, right) : TW_LANES(HIGH_PRODUCT, left, right));
}

TW_INLINE vBool is_finite(vFloat x) { return exexp(x) < 128; }
TW_INLINE vBool is_nan(vFloat x) { return !is_finite(x) && exman(x) != 0; }
TW_INLINE vBool is_inf(vFloat x) { return !is_finite(x) && exman(x) == 0; }
TW_INLINE vBool is_normal(vFloat x) { return is_finite(x) && exexp_nodebias(x) != 0; }
TW_INLINE vBool is_subnormal(vFloat x) { return exexp_nodebias(x) == 0 && exman(x) != 0; }
TW_INLINE vBool is_zero(vFloat x) { return setsgn(x, 0) == 0.0F; }
TW_INLINE vBool is_neg(vFloat x) { return x < 0.0F; }
TW_INLINE vBool is_pos(vFloat x) { return !is_neg(x); }

// By sign and magnitude, whatever the type; the forms for vUInt mend that.
#define TW_VECTOR_EXTREME(name, instruction, opposite)                                                     \
    template <tw_device::Derived<tw_device::Vector> Type>                                                  \
    TW_INLINE Type name(const Type& left, const Type& right) {                                             \
        return Type(tw_device::lanes(instruction, left, right));                                           \
    }                                                                                                      \
    TW_INLINE vFloat name(vFloat left, float right) { return tw_device::lanes(instruction, left, right); } \
    TW_INLINE vUInt name(const tw_device::Derived<vUInt> auto& left, unsigned right) {                     \
        return right >> 31 ? tw_device::lanes(opposite, left, right)                                       \
                           : (~vUInt(tw_device::lanes(instruction, ~left, ~right))).get();                 \
    }
TW_VECTOR_EXTREME(min, TW_SFPI_MINIMUM, TW_SFPI_MAXIMUM)
TW_VECTOR_EXTREME(max, TW_SFPI_MAXIMUM, TW_SFPI_MINIMUM)

template <tw_device::Derived<tw_device::Vector> Type>
TW_INLINE tw_device::Ordered<Type> min_max(const Type& left, const Type& right, uint32_t rows_to_swap = 0) {
    if (rows_to_swap != 0 && rows_to_swap != 0xF && rows_to_swap != 0xFFFFFFFF) {
        TW_REFUSE("min_max with an order for each row");
    }
    const Type low = min(left, right), high = max(left, right);
    return {rows_to_swap ? high : low, rows_to_swap ? low : high};
}

template <tw_device::Derived<tw_device::Vector> Type>
TW_INLINE Type clamp(const Type& x, const Type& low, const Type& high) {
    return min(max(x, low), high);
}
TW_INLINE vFloat clamp(vFloat x, float low, float high) { return min(max(x, low), high); }
TW_INLINE vUInt clamp(const tw_device::Derived<vUInt> auto& x, unsigned low, unsigned high) {
    return min(max(x, low), high);
}
TW_INLINE vFloat symmetric_clamp(vFloat x, float bound) { return copysgn(min(abs(x), bound), x); }
TW_INLINE vFloat rectified_linear_unit(vFloat x) { return max(x, 0.0F); }

template <tw_device::Derived<tw_device::Vector> Type>
TW_INLINE void swap(Type& left, Type& right) {
    const Type held = left;
    left = right;
    right = held;
}
TW_INLINE void vec_swap(auto& left, auto& right) { sfpi::swap(left, right); }
TW_INLINE void vec_min_max(auto& low, auto& high) {
    const auto ordered = min_max(low, high);
    low = ordered.first;
    high = ordered.second;
}

template <bool always = true>
TW_INLINE vFloat approx_recip(vFloat x, RecipMode mode = RecipMode::All) {
    if (!always || mode != RecipMode::All) {
        TW_REFUSE("approx_recip of the negative lanes only");
    }
    return TW_LANES(ROUGH_RECIPROCAL, x);
}

TW_INLINE vFloat polynomial(vFloat) { return 0.0F; }
TW_INLINE vFloat polynomial(vFloat x, const auto& constant, const auto&... higher) {
    if constexpr (sizeof...(higher) == 0) {
        return constant;
    } else {
        return x * polynomial(x, higher...) + constant;
    }
}

// A vector is four rows of eight lanes. Row j of the i-th vector changes places with row i of the j-th.
template <tw_device::Derived<tw_device::Vector> Type>
TW_INLINE void subvec_transp(Type& first, Type& second, Type& third, Type& fourth) {
    TW_LANES(STAGE, first, second, third);
    const uint32_t last = fourth.get().word;
    first = Type(tw_device::Handle{tw_device::sfpi_call(TW_SFPI_TRANSPOSED, last, 0)});
    second = Type(tw_device::Handle{tw_device::sfpi_call(TW_SFPI_TRANSPOSED, last, 1)});
    third = Type(tw_device::Handle{tw_device::sfpi_call(TW_SFPI_TRANSPOSED, last, 2)});
    fourth = Type(tw_device::Handle{tw_device::sfpi_call(TW_SFPI_TRANSPOSED, last, 3)});
}

TW_INLINE tw_device::Handle subvec_shflror1(const tw_device::Vector& x) { return TW_LANES(ROTATE, x, 0); }
TW_INLINE tw_device::Handle subvec_shflshr1(const tw_device::Vector& x) { return TW_LANES(ROTATE, x, 1); }

// A hint to the vendor's compiler.
struct lreg_pressure {
    constexpr explicit lreg_pressure(bool = true) {}
};

// The lookup tables are not modelled, but a kernel may mention them.
enum class LutSign { Retain, Update };
enum class LutMode { Fp8x3, Fp16x3, Fp32x3, Fp16x6_HWM3, Fp16x6_HWM4 };
struct vLut8si : tw_device::Vector {
    constexpr vLut8si(const auto&...) {}
};
using vLut16si = vLut8si;
using vLut16ss = vLut8si;
using vLut16ii = vLut8si;
using vLut32si = vLut8si;

#define TW_REFUSED_VECTOR_FUNCTION(Result, name)     \
    template <auto... values, typename... Arguments> \
    TW_INLINE Result name(Arguments&&...) {          \
        TW_REFUSE("sfpi::" #name);                   \
        return {};                                   \
    }
TW_REFUSED_VECTOR_FUNCTION(vFloat, lut)
TW_REFUSED_VECTOR_FUNCTION(vFloat, lut_sign)
TW_REFUSED_VECTOR_FUNCTION(vFloat, lut2)
TW_REFUSED_VECTOR_FUNCTION(vFloat, lut2_sign)
TW_REFUSED_VECTOR_FUNCTION(vFloat, approx_exp)
TW_REFUSED_VECTOR_FUNCTION(vFloat, float_to_fp16a)
TW_REFUSED_VECTOR_FUNCTION(vUInt, int32_to_uint8)
TW_REFUSED_VECTOR_FUNCTION(vInt, int32_to_int8)

}  // namespace sfpi
