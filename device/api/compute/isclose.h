#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_ALIAS(isclose_binary_tile_init, ISCLOSE, INIT, ANY);

template <bool nans_are_equal = false>
ALWI void isclose_binary_tile(uint32_t left, uint32_t right, uint32_t result, uint32_t relative, uint32_t absolute) {
    MATH(tw_device::vector_binary(TW_VECTOR_ISCLOSE | (nans_are_equal ? TW_VECTOR_VARIANT : 0), left, right, result,
                                  relative, absolute));
}

}  // namespace ckernel
