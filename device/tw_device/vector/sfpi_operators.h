// SFPI's arithmetic and comparisons.
#pragma once

#include "tw_device/vector/sfpi_types.h"

// Declares `left OP right` for two vectors, and for a vector with a scalar on either side.
#define TW_VECTOR_OPERATOR(Result, op, Type, Scalar, value)                 \
    TW_INLINE Result operator op(Type left, Type right) { return value; }   \
    TW_INLINE Result operator op(Type left, Scalar right) { return value; } \
    TW_INLINE Result operator op(Scalar left, Type right) { return value; }

#define TW_VECTOR_ASSIGNMENT(op, Type, Right) \
    TW_INLINE Type& operator op##=(Type& left, Right right) { return left = left op right; }

#define TW_VECTOR_ARITHMETIC(op, Type, Scalar, instruction)                                \
    TW_VECTOR_OPERATOR(Type, op, Type, Scalar, tw_device::lanes(instruction, left, right)) \
    TW_VECTOR_ASSIGNMENT(op, Type, Type)                                                   \
    TW_VECTOR_ASSIGNMENT(op, Type, Scalar)

// Floats are ordered by sign and magnitude, so -0 is below +0. Integers are ordered by the sign of their difference,
// which is wrong where that overflows, as on the card.
#define TW_VECTOR_COMPARISONS(Type, Scalar, below)                                            \
    TW_VECTOR_OPERATOR(vBool, ==, Type, Scalar, vBool(TW_LANES(SAME, left, right)))           \
    TW_VECTOR_OPERATOR(vBool, !=, Type, Scalar, !vBool(TW_LANES(SAME, left, right)))          \
    TW_VECTOR_OPERATOR(vBool, <, Type, Scalar, vBool(tw_device::lanes(below, left, right)))   \
    TW_VECTOR_OPERATOR(vBool, >, Type, Scalar, vBool(tw_device::lanes(below, right, left)))   \
    TW_VECTOR_OPERATOR(vBool, <=, Type, Scalar, !vBool(tw_device::lanes(below, right, left))) \
    TW_VECTOR_OPERATOR(vBool, >=, Type, Scalar, !vBool(tw_device::lanes(below, left, right)))

#define TW_VECTOR_STEP(op, Type, step)                                \
    TW_LAZY Type operator op(Type& vector) { return vector += step; } \
    TW_LAZY Type operator op(Type& vector, int) {                     \
        const Type before = vector;                                   \
        vector += step;                                               \
        return before;                                                \
    }

#define TW_INTEGER_OPERATORS(Type, form)                                                                           \
    TW_VECTOR_ARITHMETIC(+, Type, tw_device::PlainInteger auto, TW_SFPI_ADD_INT)                                   \
    TW_VECTOR_ARITHMETIC(-, Type, tw_device::PlainInteger auto, TW_SFPI_SUBTRACT_INT)                              \
    TW_VECTOR_ARITHMETIC(&, Type, tw_device::PlainInteger auto, TW_SFPI_AND)                                       \
    TW_VECTOR_ARITHMETIC(|, Type, tw_device::PlainInteger auto, TW_SFPI_OR)                                        \
    TW_VECTOR_ARITHMETIC(^, Type, tw_device::PlainInteger auto, TW_SFPI_XOR)                                       \
    TW_VECTOR_COMPARISONS(Type, tw_device::PlainInteger auto, TW_SFPI_BELOW_INT)                                   \
    TW_VECTOR_STEP(++, Type, 1)                                                                                    \
    TW_VECTOR_STEP(--, Type, -1)                                                                                   \
    TW_INLINE Type operator+(Type vector) { return vector; }                                                       \
    TW_INLINE Type operator-(Type vector) { return 0 - vector; }                                                   \
    TW_INLINE Type operator~(Type vector) { return TW_LANES(NOT, vector); }                                        \
    TW_INLINE Type operator<<(Type left, tw_device::Operand right) { return TW_LANES(SHIFT | form, left, right); } \
    TW_INLINE Type operator>>(Type left, tw_device::Operand right) { return left << tw_device::opposite(right); }  \
    TW_VECTOR_ASSIGNMENT(<<, Type, tw_device::Operand)                                                             \
    TW_VECTOR_ASSIGNMENT(>>, Type, tw_device::Operand)

#define TW_MIXED_OPERATOR(op, Result, Left, Right) \
    TW_INLINE Result operator op(Left left, Right right) { return as<Result>(left) op as<Result>(right); }

// An enumerator needs a true vector beside it. Otherwise `ENUMERATOR | 1` would be ambiguous with the built-in
// operator.
#define TW_ENUMERATOR_OPERATOR(op)                                                                                  \
    TW_INLINE auto operator op(tw_device::Derived<tw_device::Vector> auto left, tw_device::Enumerator auto right) { \
        return left op + right;                                                                                     \
    }                                                                                                               \
    TW_INLINE auto operator op(tw_device::Enumerator auto left, tw_device::Derived<tw_device::Vector> auto right) { \
        return +left op right;                                                                                      \
    }

namespace tw_device {

template <typename Type>
concept Enumerator = Integer<Type> && __is_enum(Type);

template <typename Type>
concept PlainInteger = Integer<Type> && !__is_enum(Type);

TW_INLINE Operand opposite(Operand distance) {
    return distance.is_scalar ? Operand(0 - distance.word) : Operand(TW_LANES(SUBTRACT_INT, 0, distance));
}

}  // namespace tw_device

namespace sfpi {

TW_VECTOR_ARITHMETIC(+, vFloat, float, TW_SFPI_ADD)
TW_VECTOR_ARITHMETIC(-, vFloat, float, TW_SFPI_SUBTRACT)
TW_VECTOR_ARITHMETIC(*, vFloat, float, TW_SFPI_MULTIPLY)
TW_VECTOR_COMPARISONS(vFloat, float, TW_SFPI_BELOW)
TW_VECTOR_STEP(++, vFloat, 1.0F)
TW_VECTOR_STEP(--, vFloat, -1.0F)
TW_INLINE vFloat operator+(vFloat vector) { return vector; }
TW_INLINE vFloat operator-(vFloat vector) { return TW_LANES(NEGATE, vector); }

TW_INTEGER_OPERATORS(vInt, 0)
TW_INTEGER_OPERATORS(vUInt, TW_SFPI_UNSIGNED)

TW_MIXED_OPERATOR(+, vInt, vInt, vUInt)
TW_MIXED_OPERATOR(-, vInt, vInt, vUInt)
TW_MIXED_OPERATOR(+, vInt, vMag, vInt)
TW_MIXED_OPERATOR(-, vInt, vMag, vInt)
TW_MIXED_OPERATOR(+, vUInt, vUInt, vInt)
TW_MIXED_OPERATOR(-, vUInt, vUInt, vInt)

#define TW_MIXED_BOTH_WAYS(op)                \
    TW_MIXED_OPERATOR(op, vUInt, vInt, vUInt) \
    TW_MIXED_OPERATOR(op, vUInt, vUInt, vInt)
TW_MIXED_BOTH_WAYS(&)
TW_MIXED_BOTH_WAYS(|)
TW_MIXED_BOTH_WAYS(^)

#define TW_MIXED_COMPARISON(op)                                                             \
    TW_INLINE vBool operator op(vInt left, vUInt right) { return left op as<vInt>(right); } \
    TW_INLINE vBool operator op(vUInt left, vInt right) { return as<vInt>(left) op right; }
TW_MIXED_COMPARISON(==)
TW_MIXED_COMPARISON(!=)
TW_MIXED_COMPARISON(<)
TW_MIXED_COMPARISON(>)
TW_MIXED_COMPARISON(<=)
TW_MIXED_COMPARISON(>=)

// What is left of a magnitude is one.
TW_INLINE vMag operator>>(vMag left, tw_device::Operand right) { return as<vMag>(as<vUInt>(left) >> right); }
TW_INLINE vMag operator&(vMag left, tw_device::PlainInteger auto right) { return vMag(TW_LANES(AND, left, right)); }
TW_INLINE vMag operator&(vMag left, vMag right) { return vMag(TW_LANES(AND, left, right)); }

TW_INLINE vUInt operator&(vSMag left, tw_device::PlainInteger auto right) { return TW_LANES(AND, left, right); }
TW_INLINE vBool operator==(tw_device::Derived<vSMag> auto left, tw_device::Operand right) {
    return vBool(TW_LANES(SAME, left, right));
}
TW_INLINE vBool operator!=(tw_device::Derived<vSMag> auto left, tw_device::Operand right) {
    return !vBool(TW_LANES(SAME, left, right));
}

TW_ENUMERATOR_OPERATOR(+)
TW_ENUMERATOR_OPERATOR(-)
TW_ENUMERATOR_OPERATOR(&)
TW_ENUMERATOR_OPERATOR(|)
TW_ENUMERATOR_OPERATOR(^)
TW_ENUMERATOR_OPERATOR(==)
TW_ENUMERATOR_OPERATOR(!=)
TW_ENUMERATOR_OPERATOR(<)
TW_ENUMERATOR_OPERATOR(>)
TW_ENUMERATOR_OPERATOR(<=)
TW_ENUMERATOR_OPERATOR(>=)

}  // namespace sfpi
