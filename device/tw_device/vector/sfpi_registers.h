// SFPI's views of Dest, and the vector unit's constant and named registers.
#pragma once

#include "tw_device/vector/sfpi_operators.h"

namespace sfpi {

enum class DataLayout { Default, FSrcB, F32, F16a, F16b, I32, U32, U16, U8, SM32, SM16, SM8, M32, LO16, HI16 };
enum class LRegs : uint8_t { LReg0, LReg1, LReg2, LReg3, LReg4, LReg5, LReg6, LReg7, LRegCount };

// A base that leads the lookup of operators and functions to this namespace.
struct FindsOperators {};

}  // namespace sfpi

namespace tw_device {

template <typename Type>
constexpr sfpi::DataLayout usual_layout() {
    if (Derived<Type, sfpi::vFloat16a> || Derived<Type, sfpi::vSMag16>) {
        return Derived<Type, sfpi::vFloat> ? sfpi::DataLayout::F16a : sfpi::DataLayout::SM16;
    }
    if (Derived<Type, sfpi::vFloat>) {
        return Derived<Type, sfpi::vFloat16b> ? sfpi::DataLayout::F16b : sfpi::DataLayout::FSrcB;
    }
    if (Derived<Type, sfpi::vUInt16>) {
        return sfpi::DataLayout::U16;
    }
    return Derived<Type, sfpi::vSMag> ? sfpi::DataLayout::SM32 : sfpi::DataLayout::I32;
}

TW_INLINE uint32_t index_flag(uint32_t index) { return (__builtin_constant_p(index) ^ 1) * TW_SFPI_COMPUTED; }

TW_INLINE uint32_t lane_format(sfpi::DataLayout layout) {
    switch (layout) {
    case sfpi::DataLayout::FSrcB:
        return TW_SFPI_FORMAT(TW_SFPI_FLOAT);
    case sfpi::DataLayout::F32:
        return TW_SFPI_FORMAT(TW_SFPI_FP32);
    case sfpi::DataLayout::F16b:
        return TW_SFPI_FORMAT(TW_SFPI_BF16);
    case sfpi::DataLayout::U16:
        return TW_SFPI_FORMAT(TW_SFPI_UINT16);
    case sfpi::DataLayout::I32:
    case sfpi::DataLayout::U32:
    case sfpi::DataLayout::M32:
    case sfpi::DataLayout::SM32:
        return TW_SFPI_FORMAT(TW_SFPI_INT32);
    default:
        TW_REFUSE("this DataLayout of dst_reg");
        return 0;
    }
}

// One vector of Dest, which is loaded or stored in the format that suits the other side unless a layout is named.
template <sfpi::DataLayout named = sfpi::DataLayout::Default>
class DestVector : sfpi::FindsOperators {
public:
    TW_INLINE constexpr explicit DestVector(int index) : index_(index) {}
    DestVector(const DestVector&) = default;

    template <sfpi::DataLayout layout = sfpi::DataLayout::Default>
    TW_INLINE auto mode(int address_mode = -1) const {
        if (address_mode >= 0) {
            TW_REFUSE("dst_reg with an address mode");
        }
        return DestVector<(layout == sfpi::DataLayout::Default ? named : layout)>(index_);
    }

    template <Derived<Vector> Type>
    TW_INLINE operator Type() const {
        return Type(in_other_form<Type>(
            {sfpi_call(TW_SFPI_LOAD | lane_format(layout_for<Type>) | index_flag(index_), index_)}));
    }

    template <Derived<Vector> Type>
    TW_INLINE void operator=(const Type& value) const {
        const Handle stored = in_other_form<Type>(value.get());
        sfpi_call(TW_SFPI_STORE | lane_format(layout_for<Type>) | index_flag(index_), index_, stored.word,
                  ~disabled_lanes);
    }

    // Scalars, and the constant registers.
    TW_INLINE void operator=(float value) const { *this = sfpi::vFloat(value); }
    TW_INLINE void operator=(sfpi::sFloat16a value) const { *this = sfpi::vFloat(value); }
    TW_INLINE void operator=(sfpi::sFloat16b value) const { *this = sfpi::vFloat(value); }
    TW_INLINE void operator=(Integer auto value) const { *this = sfpi::vFloat(static_cast<float>(value)); }
    template <typename Register>
    TW_INLINE void operator=(const Register& value) const requires requires {
        value.read();
    }
    { *this = value.read(); }

    // Older releases copy and negate Dest as floats.
    TW_INLINE void operator=(const DestVector& other) const { *this = sfpi::vFloat(other); }
    TW_INLINE sfpi::vFloat operator-() const { return -sfpi::vFloat(*this); }

private:
    template <typename Type>
    static constexpr sfpi::DataLayout layout_for = named == sfpi::DataLayout::Default ? usual_layout<Type>() : named;

    template <typename Type>
    static TW_INLINE Handle in_other_form(Handle value) {
        constexpr bool differs = (Derived<Type, sfpi::vInt> && named == sfpi::DataLayout::SM32) ||
                                 (Derived<Type, sfpi::vSMag> && named == sfpi::DataLayout::I32);
        return differs ? TW_LANES(SWAP_INT_FORM, value) : value;
    }

    int index_;
};

struct DestVectors {
    TW_INLINE constexpr DestVector<> operator[](int index) const { return DestVector<>(index); }
    // The step is doubled into four bits, which the compiler of ttnn 0.81 takes as signed.
    TW_INLINE void operator+=(int vectors) const {
        if (__builtin_constant_p(vectors) && (vectors < -4 || vectors > 7)) {
            TW_REFUSE("dst_reg += a step that does not fit the instruction");
        }
        sfpi_call(TW_SFPI_ADVANCE, vectors);
    }
    TW_INLINE void operator++() const { *this += 1; }
    TW_INLINE void operator++(int) const { *this += 1; }
};

template <typename Type, tw_lane_constant constant>
constexpr Type fixed_vector{Handle{TW_FIRST_HANDLE + constant}};

inline Handle programmed_constants[3];

// Setting one takes no heed of v_if.
template <typename Type, int index>
struct ProgrammedConstant {
    TW_INLINE Type read() const {
        note<TW_NOTE_READS_CONSTANT>(index);
        return programmed_constants[index];
    }
    TW_INLINE operator Type() const { return read(); }
    TW_INLINE void operator=(Type value) const {
        programmed_constants[index] = value.get();
        note<TW_NOTE_SETS_CONSTANT>(index);
    }
    template <typename Scalar>
    requires(__is_same(Scalar, float)) TW_INLINE void operator=(Scalar value) const {
        programmed_constants[index] = Type(value).get();
        note<TW_NOTE_SETS_CONSTANT>(index, __builtin_bit_cast(uint32_t, value) == 0x40000000);
    }
};

inline Vector named_registers[static_cast<int>(sfpi::LRegs::LRegCount)];

struct NamedRegister : sfpi::FindsOperators {
    template <Derived<Vector> Type>
    TW_INLINE operator Type() const {
        note<TW_NOTE_USES_REGISTERS>();
        return Type(held.get());
    }
    TW_INLINE void operator=(const Vector& value) const {
        held = value;
        note<TW_NOTE_KEEPS_REGISTERS>();
    }
    TW_INLINE void operator=(const NamedRegister& other) const { held = other.held; }
    void in_use() const {}

    Vector& held;
};

struct NamedRegisters {
    TW_INLINE NamedRegister operator[](sfpi::LRegs name) const { return {{}, named_registers[static_cast<int>(name)]}; }
};

}  // namespace tw_device

namespace sfpi {

constexpr tw_device::DestVectors dst_reg;
constexpr tw_device::NamedRegisters l_reg;

constexpr vFloat vConst0 = tw_device::fixed_vector<vFloat, TW_ZERO>;
constexpr vFloat vConst1 = tw_device::fixed_vector<vFloat, TW_PLUS_ONE>;
constexpr vFloat vConstNeg1 = tw_device::fixed_vector<vFloat, TW_MINUS_ONE>;
constexpr vFloat vConst0p8373 = tw_device::fixed_vector<vFloat, TW_POINT_8373>;
constexpr vInt vConstTileId = tw_device::fixed_vector<vInt, TW_TWICE_THE_LANE>;

constexpr tw_device::ProgrammedConstant<vFloat, 0> vConstFloatPrgm0;
constexpr tw_device::ProgrammedConstant<vFloat, 1> vConstFloatPrgm1;
constexpr tw_device::ProgrammedConstant<vFloat, 2> vConstFloatPrgm2;
constexpr tw_device::ProgrammedConstant<vInt, 0> vConstIntPrgm0;
constexpr tw_device::ProgrammedConstant<vInt, 1> vConstIntPrgm1;
constexpr tw_device::ProgrammedConstant<vInt, 2> vConstIntPrgm2;

template <typename Type, typename Held, int index>
TW_INLINE Type as(tw_device::ProgrammedConstant<Held, index> constant) {
    return as<Type>(constant.read());
}

}  // namespace sfpi
