#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_ALIAS(mask_tile_init, MASK, INIT, ANY);

// As on the card, the mask is the tile after the data whatever the second index is, and other formats do nothing.
template <typename = void>
ALWI void mask_tile(uint32_t data, uint32_t /* mask */, DataFormat format = DataFormat::Float16_b) {
    if (format == DataFormat::Float16_b || format == DataFormat::Float16 || format == DataFormat::Int32) {
        MATH(tw_device::vector_binary(tw_device::by_format(format, TW_VECTOR_MASK, TW_VECTOR_MASK_INT), data, data + 1,
                                      data));
    }
}

template <typename = void>
ALWI void mask_posinf_tile(uint32_t data, uint32_t /* mask */) {
    [[maybe_unused]] constexpr uint32_t infinity = 0x7F800000;
    MATH(tw_device::vector_binary(TW_VECTOR_MASK_POSINF, data, data + 1, data, infinity));
}

}  // namespace ckernel
