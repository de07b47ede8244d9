// How the compute API's vector (SFPU) functions are declared. Each is one call with a word of tw_abi/vector_ops.h.
//
//   TW_VECTOR_OP(name, OP, SHAPE, OPTIONS)        declares name() and name_init()
//   TW_VECTOR_ALIAS(name, OP, SHAPE, OPTIONS)     declares name() alone, which may itself be an init
//   TW_VECTOR_PACK_OP(name, OP, SHAPE, OPTIONS)   declares name_pack() and name_init_pack(), for the pack thread
//
// SHAPE names the arguments and OPTIONS the template arguments; both are listed below.
#pragma once

#include "api/compute/common_globals.h"
#include "tw_abi/vector_ops.h"

extern const bool DST_ACCUM_MODE;

namespace ckernel {
enum class DataLayout { TILE, ROW_MAJOR };
enum class DstRoundingMode { Default, NearestEven };
enum class DstTileShape { Tile32x32, Tile32x16, Tile16x16 };
enum class RoundingMode { None, Trunc, Floor };
}  // namespace ckernel

namespace tw_device {

// Its `is_wide` is DST_ACCUM_MODE, for a template in a precompiled header. Naming the template's own arguments puts off
// the question until it is used.
template <auto...>
struct LaunchDest;

constexpr uint32_t vector_form(bool approximate, bool fp32_dest) {
    return (approximate ? TW_VECTOR_APPROXIMATE : 0) | (fp32_dest ? 0 : TW_VECTOR_NARROW);
}

constexpr bool holds_integers(DataFormat format) {
    return format == DataFormat::Int32 || format == DataFormat::UInt32 || format == DataFormat::UInt16;
}

constexpr uint32_t integer_form(DataFormat format) {
    if (format == DataFormat::UInt16) {
        return TW_VECTOR_UNSIGNED | TW_VECTOR_SHORT;
    }
    return format == DataFormat::UInt32 ? TW_VECTOR_UNSIGNED : 0;
}

template <DataFormat format>
constexpr uint32_t checked_integer_form() {
    static_assert(holds_integers(format), "this operation takes Int32, UInt32 or UInt16");
    return integer_form(format);
}

// The word of the operation that suits the format.
constexpr uint32_t by_format(DataFormat format, tw_vector_op for_floats, tw_vector_op for_integers) {
    return holds_integers(format) ? for_integers | integer_form(format) : uint32_t{for_floats};
}

// These routines load and store in the format that they are told, and the wrong width reads other rows of Dest.
TW_INLINE void require_width_of_dest(DataFormat format) {
    if (!holds_integers(format) && (format == DataFormat::Float32) != DST_ACCUM_MODE) {
        TW_REFUSE("a vector operation whose DataFormat is not as wide as Dest");
    }
}

constexpr uint32_t faces_of(int vector_mode) {
    switch (vector_mode) {
    case VectorMode::RC:
        return TW_VECTOR_ALL_FACES;
    case VectorMode::R:
        return 0b0011;
    case VectorMode::C:
        return 0b0101;
    default:
        return 0b0001;
    }
}

// One of an init's template arguments, as a switch.
template <uint32_t index, bool otherwise, auto... choices>
constexpr bool choice = [] {
    const bool given[] = {static_cast<bool>(choices)..., otherwise};
    return given[index < sizeof...(choices) ? index : sizeof...(choices)];
}();

TW_INLINE void vector_init(uint32_t word) { TW_CALL(VECTOR_INIT, word); }

TW_INLINE void vector_on_faces(uint32_t word, uint32_t faces, uint32_t tile, uint32_t parameter = 0) {
    TW_CALL(VECTOR, TW_VECTOR_WORD(word, faces, 0), tile, tile, 0, 0, parameter, 0, 0);
}

TW_INLINE void vector_unary(uint32_t word, uint32_t tile, uint32_t first = 0, uint32_t second = 0, uint32_t third = 0) {
    TW_CALL(VECTOR, TW_VECTOR_WORD(word, TW_VECTOR_ALL_FACES, 0), tile, tile, 0, 0, first, second, third);
}

TW_INLINE void vector_binary(uint32_t word, uint32_t left, uint32_t right, uint32_t result, uint32_t first = 0,
                             uint32_t second = 0, int vector_mode = VectorMode::RC) {
    TW_CALL(VECTOR, TW_VECTOR_WORD(word, faces_of(vector_mode), 0), result, left, right, 0, first, second, 0);
}

TW_INLINE void vector_ternary(uint32_t word, uint32_t left, uint32_t middle, uint32_t right, uint32_t result,
                              uint32_t parameter = 0) {
    TW_CALL(VECTOR, TW_VECTOR_WORD(word, TW_VECTOR_ALL_FACES, 0), result, left, middle, right, parameter, 0, 0);
}

}  // namespace tw_device

// Shapes. A digit counts the parameters that follow the Dest indices; a float is passed as its bit pattern.
#define TW_TAKES_INIT ()
#define TW_CALLS_INIT(word) tw_device::vector_init(word)
#define TW_TAKES_UNARY (uint32_t tile)
#define TW_CALLS_UNARY(word) tw_device::vector_unary(word, tile)
#define TW_TAKES_UNARY_1 (uint32_t tile, uint32_t first)
#define TW_CALLS_UNARY_1(word) tw_device::vector_unary(word, tile, first)
#define TW_TAKES_UNARY_2 (uint32_t tile, uint32_t first, uint32_t second)
#define TW_CALLS_UNARY_2(word) tw_device::vector_unary(word, tile, first, second)
#define TW_TAKES_UNARY_3 (uint32_t tile, uint32_t first, uint32_t second, uint32_t third)
#define TW_CALLS_UNARY_3(word) tw_device::vector_unary(word, tile, first, second, third)
#define TW_TAKES_IN_PLACE (uint32_t tile, uint32_t other)
#define TW_CALLS_IN_PLACE(word) tw_device::vector_binary(word, tile, other, tile)
#define TW_TAKES_BINARY (uint32_t left, uint32_t right, uint32_t result)
#define TW_CALLS_BINARY(word) tw_device::vector_binary(word, left, right, result)
#define TW_TAKES_BINARY_BY_MODE (uint32_t left, uint32_t right, uint32_t result, int vector_mode = VectorMode::RC)
#define TW_CALLS_BINARY_BY_MODE(word) tw_device::vector_binary(word, left, right, result, 0, 0, vector_mode)
#define TW_TAKES_TERNARY (uint32_t left, uint32_t middle, uint32_t right, uint32_t result)
#define TW_CALLS_TERNARY(word) tw_device::vector_ternary(word, left, middle, right, result)
#define TW_TAKES_TERNARY_1 (uint32_t left, uint32_t middle, uint32_t right, uint32_t result, uint32_t first)
#define TW_CALLS_TERNARY_1(word) tw_device::vector_ternary(word, left, middle, right, result, first)

// Options. PLAIN follows the kernel's math_approx_mode; ACCURATE and FAST take the choice, with that default.
#define TW_FOR_DEST bool fp32_dest = DST_ACCUM_MODE
#define TW_HEAD_PLAIN template <TW_FOR_DEST>
#define TW_FORM_PLAIN tw_device::vector_form(tw_device::approximate_build, fp32_dest)
#define TW_HEAD_ACCURATE template <bool approximate = false, TW_FOR_DEST>
#define TW_FORM_ACCURATE tw_device::vector_form(approximate, fp32_dest)
#define TW_HEAD_FAST template <bool approximate = true, TW_FOR_DEST>
#define TW_FORM_FAST TW_FORM_ACCURATE
#define TW_HEAD_UNCHECKED template <bool skips_special_cases = false, TW_FOR_DEST>
#define TW_FORM_UNCHECKED (TW_FORM_PLAIN | (skips_special_cases ? TW_VECTOR_VARIANT : 0))
#define TW_HEAD_ROUNDED template <DstRoundingMode rounding = DstRoundingMode::Default, TW_FOR_DEST>
#define TW_FORM_ROUNDED tw_device::vector_form(false, fp32_dest || rounding == DstRoundingMode::Default)
#define TW_HEAD_FLOATS template <DataFormat format, TW_FOR_DEST>
#define TW_FORM_FLOATS TW_FORM_PLAIN
#define TW_HEAD_INTEGERS template <DataFormat format = DataFormat::Int32>
#define TW_FORM_INTEGERS tw_device::checked_integer_form<format>()
#define TW_HEAD_INT32 template <typename = void>
#define TW_FORM_INT32 tw_device::integer_form(DataFormat::Int32)
#define TW_HEAD_UINT32 TW_HEAD_INT32
#define TW_FORM_UINT32 tw_device::integer_form(DataFormat::UInt32)
#define TW_HEAD_UINT16 TW_HEAD_INT32
#define TW_FORM_UINT16 tw_device::integer_form(DataFormat::UInt16)

// An init's template arguments choose constants that the model does not need, but the checker compares its form with
// the call's. ANY is the options of an init that takes at most the width of Dest.
#define TW_HEAD_ANY template <auto... choices>
#define TW_CHOSEN_DEST(index) tw_device::choice<index, tw_device::LaunchDest<choices...>::is_wide, choices...>
#define TW_FORM_ANY tw_device::vector_form(tw_device::approximate_build, TW_CHOSEN_DEST(0))
#define TW_CHOSEN_FORM(approximate) \
    tw_device::vector_form(tw_device::choice<0, approximate, choices...>, TW_CHOSEN_DEST(1))
#define TW_INIT_PLAIN TW_FORM_ANY
#define TW_INIT_ACCURATE TW_CHOSEN_FORM(false)
#define TW_INIT_FAST TW_CHOSEN_FORM(true)
#define TW_INIT_UNCHECKED tw_device::vector_form(tw_device::approximate_build, TW_CHOSEN_DEST(1))
#define TW_INIT_ROUNDED 0U
#define TW_INIT_FLOATS tw_device::vector_form(false, DST_ACCUM_MODE)
#define TW_INIT_INTEGERS (0U | ... | tw_device::integer_form(static_cast<DataFormat>(choices)))
#define TW_INIT_INT32 TW_FORM_INT32
#define TW_INIT_UINT32 TW_FORM_UINT32
#define TW_INIT_UINT16 TW_FORM_UINT16

#define TW_VECTOR_ALIAS(name, op, shape, options) \
    TW_HEAD_##options ALWI void name TW_TAKES_##shape { MATH(TW_CALLS_##shape(TW_VECTOR_##op | TW_FORM_##options)); }

#define TW_VECTOR_OP(name, op, shape, options)                                                       \
    TW_HEAD_ANY ALWI void name##_init() { MATH(TW_CALLS_INIT(TW_VECTOR_##op | TW_INIT_##options)); } \
    TW_HEAD_##options ALWI void name TW_TAKES_##shape { MATH(TW_CALLS_##shape(TW_VECTOR_##op | TW_FORM_##options)); }

#define TW_VECTOR_PACK_OP(name, op, shape, options)                                                       \
    TW_HEAD_ANY ALWI void name##_init_pack() { PACK(TW_CALLS_INIT(TW_VECTOR_##op | TW_INIT_##options)); } \
    TW_HEAD_##options ALWI void name##_pack TW_TAKES_##shape {                                            \
        PACK(TW_CALLS_##shape(TW_VECTOR_##op | TW_FORM_##options));                                       \
    }
