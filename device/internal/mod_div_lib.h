// Integer arithmetic under the vendor's names. The compiler turns division by a constant into a multiply.
#pragma once

#include "tw_device/call.h"

TW_INLINE unsigned int mulsi3(unsigned int left, unsigned int right) { return left * right; }

template <uint32_t divisor>
TW_INLINE uint32_t udivsi3_const_divisor(uint32_t number) {
    return number / divisor;
}

template <uint32_t divisor>
TW_INLINE uint32_t umodsi3_const_divisor(uint32_t number) {
    return number % divisor;
}
