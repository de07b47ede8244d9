#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_ALIAS(nextafter_binary_tile_init, NEXTAFTER, INIT, ANY);
TW_VECTOR_ALIAS(nextafter_bf16_binary_tile_init, NEXTAFTER, INIT, ANY);

TW_HEAD_PLAIN ALWI void nextafter_binary_tile(uint32_t from, uint32_t towards, uint32_t result) {
    static_assert(fp32_dest, "a 16-bit Dest needs nextafter_bf16_binary_tile");
    MATH(tw_device::vector_binary(TW_VECTOR_NEXTAFTER, from, towards, result, 1));
}

TW_HEAD_PLAIN ALWI void nextafter_bf16_binary_tile(uint32_t from, uint32_t towards, uint32_t result) {
    MATH(tw_device::vector_binary(TW_VECTOR_NEXTAFTER, from, towards, result, 0x10000));
}

}  // namespace ckernel
