// SFPI's vectors, and the conditions that decide which of their lanes an assignment changes.
//
// Even the constexpr functions are TW_INLINE. GCC puts no other kind into an always-inline function before it optimises
// that, so it would repeat the work at each of a kernel's operators.
#pragma once

#include "tw_device/vector/sfpi_call.h"

#define sfpi_inline TW_INLINE

// An instruction of tw_abi/sfpi_ops.h. Each operand is a vector or the bits of a scalar.
#define TW_LANES(name, ...) ::tw_device::lanes(TW_SFPI_##name, __VA_ARGS__)

namespace tw_device {

// The lanes that v_if and its kin have switched off.
inline uint32_t disabled_lanes;

// The result of an instruction, which becomes a vector of any type.
struct Handle {
    uint32_t word;
};

class Vector {
public:
    constexpr Vector() = default;
    constexpr Vector(const Vector&) = default;
    TW_INLINE constexpr Vector(Handle handle) : handle_(handle) {}

    TW_INLINE Vector& operator=(const Vector& other) {
        handle_.word = sfpi_assign(handle_.word, other.handle_.word, disabled_lanes);
        return *this;
    }

    TW_INLINE constexpr Handle get() const { return handle_; }

private:
    Handle handle_{TW_NO_VALUE};
};

template <typename Type, typename Base>
concept Derived = __is_base_of(Base, Type);

template <typename Type>
concept Integer = !__is_class(Type) && requires(Type n) {
    n % 2;
};

struct Operand {
    TW_INLINE constexpr Operand(const Vector& vector) : word(vector.get().word), is_scalar(false) {}
    TW_INLINE constexpr Operand(Handle handle) : word(handle.word), is_scalar(false) {}
    TW_INLINE constexpr Operand(float scalar) : word(__builtin_bit_cast(uint32_t, scalar)), is_scalar(true) {}
    TW_INLINE constexpr Operand(Integer auto scalar) : word(static_cast<uint32_t>(scalar)), is_scalar(true) {}

    TW_INLINE constexpr uint32_t flag(uint32_t index) const { return is_scalar ? TW_SFPI_SCALAR(index) : 0; }

    uint32_t word;
    bool is_scalar;
};

TW_INLINE Handle lanes(uint32_t code, Operand first) { return {sfpi_call(code | first.flag(0), first.word)}; }

TW_INLINE Handle lanes(uint32_t code, Operand first, Operand second) {
    return {sfpi_call(code | first.flag(0) | second.flag(1), first.word, second.word)};
}

TW_INLINE Handle lanes(uint32_t code, Operand first, Operand second, Operand third) {
    return {sfpi_call(code | first.flag(0) | second.flag(1) | third.flag(2), first.word, second.word, third.word)};
}

// A vector that is known to fit a narrower format.
template <typename Base, int format>
class Narrow : public Base {
public:
    Narrow() = default;
    TW_INLINE constexpr explicit Narrow(Handle handle) : Base(handle) {}
    template <typename Scalar>
    requires(!Derived<Scalar, Vector> && !__is_class(Scalar)) TW_INLINE explicit Narrow(Scalar scalar) : Base(scalar) {}
};

}  // namespace tw_device

namespace sfpi {

// Scalars of 16 bits. An integer argument is the bit pattern.
class sFloat16b {
public:
    TW_INLINE constexpr explicit sFloat16b(tw_device::Integer auto pattern)
        : pattern_(static_cast<uint16_t>(pattern)) {}
    TW_INLINE constexpr explicit sFloat16b(float value) : pattern_(__builtin_bit_cast(uint32_t, value) >> 16) {}
    TW_INLINE constexpr uint32_t get() const { return pattern_; }
    TW_INLINE constexpr uint32_t widened() const { return get() << 16; }

private:
    uint16_t pattern_;
};

class sFloat16a {
public:
    TW_INLINE constexpr explicit sFloat16a(tw_device::Integer auto pattern)
        : pattern_(static_cast<uint16_t>(pattern)) {}
    TW_INLINE constexpr uint32_t get() const { return pattern_; }
    // The card only rebiases the exponent, so no pattern is zero or infinite.
    TW_INLINE constexpr uint32_t widened() const {
        return (get() & 0x8000) << 16 | (((get() & 0x7FFF) << 13) + (112 << 23));
    }

private:
    uint16_t pattern_;
};

class vFloat : public tw_device::Vector {
public:
    vFloat() = default;
    TW_INLINE constexpr vFloat(tw_device::Handle handle) : Vector(handle) {}
    TW_INLINE vFloat(float scalar) : Vector(TW_LANES(CONSTANT, scalar)) {}
    TW_INLINE vFloat(sFloat16a scalar) : Vector(TW_LANES(CONSTANT, scalar.widened())) {}
    TW_INLINE vFloat(sFloat16b scalar) : Vector(TW_LANES(CONSTANT, scalar.widened())) {}
};

class vUInt;

// Older releases convert between the two kinds of integer without a cast.
class vInt : public tw_device::Vector {
public:
    vInt() = default;
    TW_INLINE constexpr vInt(tw_device::Handle handle) : Vector(handle) {}
    TW_INLINE constexpr vInt(const tw_device::Derived<vUInt> auto& other) : Vector(other.get()) {}
    TW_INLINE vInt(tw_device::Integer auto scalar) : Vector(TW_LANES(CONSTANT, scalar)) {}
};

class vUInt : public tw_device::Vector {
public:
    vUInt() = default;
    TW_INLINE constexpr vUInt(tw_device::Handle handle) : Vector(handle) {}
    TW_INLINE constexpr vUInt(const tw_device::Derived<vInt> auto& other) : Vector(other.get()) {}
    TW_INLINE vUInt(tw_device::Integer auto scalar) : Vector(TW_LANES(CONSTANT, scalar)) {}
};

using vFloat16a = tw_device::Narrow<vFloat, 0>;
using vFloat16b = tw_device::Narrow<vFloat, 1>;
using vMag = tw_device::Narrow<vUInt, 31>;
using vUInt16 = tw_device::Narrow<vMag, 16>;
using vUInt8 = tw_device::Narrow<vUInt16, 8>;

// Sign and magnitude.
class vSMag : public tw_device::Vector {
public:
    vSMag() = default;
    TW_INLINE constexpr explicit vSMag(tw_device::Handle handle) : Vector(handle) {}
    TW_INLINE constexpr vSMag(const tw_device::Derived<vMag> auto& other) : Vector(other.get()) {}
    TW_INLINE explicit vSMag(tw_device::Integer auto pattern) : Vector(TW_LANES(CONSTANT, pattern)) {}
};

using vSMag16 = tw_device::Narrow<vSMag, 16>;
using vSMag8 = tw_device::Narrow<vSMag16, 8>;

template <tw_device::Derived<tw_device::Vector> Type>
TW_INLINE constexpr Type as(const tw_device::Vector& vector) {
    return Type(vector.get());
}

template <typename Type>
TW_INLINE constexpr Type reinterpret(const tw_device::Vector& vector) {
    return as<Type>(vector);
}

// The lanes in which a condition holds.
class vBool {
public:
    TW_INLINE constexpr explicit vBool(tw_device::Handle test) : lanes_(test.word) {}
    template <tw_device::Derived<tw_device::Vector> Type>
    requires(!tw_device::Derived<Type, vFloat>) TW_INLINE vBool(const Type& integers)
        : lanes_(~TW_LANES(SAME, integers, 0).word) {}
    TW_INLINE constexpr uint32_t lanes() const { return lanes_; }

    // Older releases let a function return a condition as a vInt.
    template <typename Type>
    requires(__is_same(Type, vInt)) TW_INLINE operator Type() const {
        return TW_LANES(MERGE, 0, 1, tw_device::Handle{lanes_});
    }

private:
    uint32_t lanes_;
};

TW_INLINE constexpr vBool operator!(vBool condition) { return vBool(tw_device::Handle{~condition.lanes()}); }
TW_INLINE constexpr vBool operator&&(vBool left, vBool right) {
    return vBool(tw_device::Handle{left.lanes() & right.lanes()});
}
TW_INLINE constexpr vBool operator||(vBool left, vBool right) {
    return vBool(tw_device::Handle{left.lanes() | right.lanes()});
}
TW_INLINE constexpr vBool nearby(vBool condition) { return condition; }

}  // namespace sfpi

namespace tw_device {

// One chain of v_if, v_elseif and v_else. Every arm runs, each with its own lanes enabled.
class Branches {
public:
    TW_INLINE void narrow(sfpi::vBool condition) { disabled_lanes |= ~condition.lanes(); }
    TW_INLINE void next_arm() { disabled_lanes = settled_ |= ~disabled_lanes; }
    TW_INLINE void end() { disabled_lanes = outside_; }

private:
    uint32_t outside_ = disabled_lanes;
    uint32_t settled_ = disabled_lanes;
};

}  // namespace tw_device

// clang-format off
#define v_block { ::tw_device::Branches tw_branches;
#define v_and(...) tw_branches.narrow(__VA_ARGS__);
#define v_endblock tw_branches.end(); }
#define v_if(...) v_block v_and(__VA_ARGS__) {
#define v_elseif(...) } tw_branches.next_arm(); v_and(__VA_ARGS__) {
#define v_else } tw_branches.next_arm(); {
#define v_endif } v_endblock
// clang-format on

#include "compat/sfpi.h"
