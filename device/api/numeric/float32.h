// fp32 values as their 32 bits.
#pragma once

#include <stdint.h>

constexpr uint32_t NEG_INF_FLOAT32 = 0xFF800000, POS_INF_FLOAT32 = 0x7F800000, NAN_FLOAT32 = 0x7FFFFFFF;
constexpr uint32_t FLOAT32_SIGN_MASK = 0x80000000, FLOAT32_MAGNITUDE_MASK = 0x7FFFFFFF;
constexpr uint32_t FLOAT32_EXPONENT_MASK = 0x7F800000, FLOAT32_MANTISSA_MASK = 0x7FFFFF;

// As IEEE 754 has it: the zeros are equal, and a NaN is neither greater nor less.
constexpr bool float32_greater(uint32_t left, uint32_t right) {
    const int32_t left_size = left & FLOAT32_MAGNITUDE_MASK, right_size = right & FLOAT32_MAGNITUDE_MASK;
    return left_size <= int32_t{POS_INF_FLOAT32} && right_size <= int32_t{POS_INF_FLOAT32} &&
           (left & FLOAT32_SIGN_MASK ? -left_size : left_size) > (right & FLOAT32_SIGN_MASK ? -right_size : right_size);
}
