#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {
enum class InputClamping : uint8_t { None, ClampToNegative };
}

namespace tw_device {

constexpr uint32_t unit_scale = 0x3F800000;

// The fast approximation scales by what its init was told, and not by the call's argument.
inline uint32_t fast_exp_scale = unit_scale;

template <bool approximate, auto second, auto third, auto... rest>
TW_INLINE void exp_init() {
    if constexpr (approximate && second > uint32_t{1}) {
        fast_exp_scale = second;
    } else if constexpr (approximate && __is_same(decltype(third), InputClamping)) {
        fast_exp_scale = unit_scale;
    } else if constexpr (approximate) {
        fast_exp_scale = third;
    }
    // In the older order the clamping comes fourth, where the width of Dest now stands.
    constexpr bool is_older = !__is_same(decltype(third), InputClamping);
    constexpr bool clamps = is_older ? choice<0, true, rest...> : static_cast<bool>(third);
    constexpr bool fp32_dest = is_older ? DST_ACCUM_MODE : choice<0, DST_ACCUM_MODE, rest...>;
    vector_init(TW_VECTOR_EXP | vector_form(approximate, fp32_dest) | (clamps ? 0 : TW_VECTOR_VARIANT));
}

// Where the routine runs once, each eight iterations take it over one more face.
template <int iterations>
TW_INLINE uint32_t exp_faces(int vector_mode) {
    const bool runs_on = faces_of(vector_mode) == 1 && iterations % 8 == 0 && iterations <= 32;
    if (iterations != 8 && !runs_on) {
        TW_REFUSE("exp_tile over a part of a face");
    }
    return runs_on ? (1U << iterations / 8) - 1 : faces_of(vector_mode);
}

template <bool approximate = false, bool scaled = false, InputClamping clamping = InputClamping::ClampToNegative,
          int iterations = 8, TW_FOR_DEST>
TW_INLINE void exp(uint32_t tile, int vector_mode, uint32_t scale) {
    if constexpr (approximate && clamping != InputClamping::None && iterations != 8) {
        TW_REFUSE("the clamping approximate exp_tile with other than 8 iterations");  // A card runs 8 regardless.
    }
    const uint32_t word = TW_VECTOR_EXP | TW_FORM_ACCURATE | (clamping == InputClamping::None ? TW_VECTOR_VARIANT : 0);
    const uint32_t factor = approximate ? fast_exp_scale : (scaled ? scale << 16 : unit_scale);
    vector_on_faces(word, exp_faces<iterations>(vector_mode), tile, factor);
}

// The older order.
template <bool approximate, bool fast, bool scaled, bool skips_positive_check = false,
          InputClamping clamping = InputClamping::ClampToNegative, int iterations = 8>
TW_INLINE void exp(uint32_t tile, int vector_mode, uint32_t scale) {
    if constexpr (approximate && !fast) {
        TW_REFUSE("the approximate exp_tile without fast_and_approx");  // ttnn 0.81 has no such form.
    }
    exp<approximate, scaled, clamping, iterations>(tile, vector_mode, scale);
}

}  // namespace tw_device

namespace ckernel {

// Older releases put a `bool fast_and_approx` before the scale.
template <bool approximate = false, auto second = tw_device::unit_scale, auto third = InputClamping::ClampToNegative,
          auto... rest>
ALWI void exp_tile_init() {
    MATH((tw_device::exp_init<approximate, second, third, rest...>()));
}

template <bool approximate = false, auto second = tw_device::unit_scale, auto third = InputClamping::ClampToNegative,
          auto... rest>
ALWI void exp_packthread_tile_init() {
    PACK((tw_device::exp_init<approximate, second, third, rest...>()));
}

// See tw_device::exp for the template arguments.
template <auto... options>
ALWI void exp_tile(uint32_t tile, int vector_mode = VectorMode::RC, uint16_t scale = tw_device::unit_scale >> 16) {
    MATH(tw_device::exp<options...>(tile, vector_mode, scale));
}

template <auto... options>
ALWI void exp_packthread_tile(uint32_t tile, int vector_mode = VectorMode::RC,
                              uint16_t scale = tw_device::unit_scale >> 16) {
    PACK(tw_device::exp<options...>(tile, vector_mode, scale));
}

}  // namespace ckernel
