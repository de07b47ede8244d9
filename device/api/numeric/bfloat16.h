// bfloat16 values as their 16 bits.
#pragma once

#include <stdint.h>

constexpr uint16_t NEG_INF_BFLOAT16 = 0xFF80, POS_INF_BFLOAT16 = 0x7F80, NAN_BFLOAT16 = 0x7FFF;
constexpr uint16_t BFLOAT16_SIGN_MASK = 0x8000, BFLOAT16_MAGNITUDE_MASK = 0x7FFF;
constexpr uint16_t BFLOAT16_EXPONENT_MASK = 0x7F80, BFLOAT16_MANTISSA_MASK = 0x7F;

constexpr float bf16_to_fp32(uint16_t bits) { return __builtin_bit_cast(float, uint32_t{bits} << 16); }
constexpr uint16_t fp32_to_bf16_truncate(float value) { return __builtin_bit_cast(uint32_t, value) >> 16; }

// To nearest, with ties to even.
constexpr uint16_t fp32_to_bf16(float value) {
    return (__builtin_bit_cast(uint32_t, value) + 0x7FFF + fp32_to_bf16_truncate(value) % 2) >> 16;
}

struct FloatBits {
    uint16_t high16, low16;

    constexpr explicit FloatBits(float value)
        : high16(fp32_to_bf16_truncate(value)), low16(__builtin_bit_cast(uint32_t, value)) {}
};

// Orders all bit patterns, so +0 is above -0.
constexpr bool bfloat16_greater(uint16_t left, uint16_t right) {
    return (left & right & BFLOAT16_SIGN_MASK) ? left < right : int16_t(left) > int16_t(right);
}
