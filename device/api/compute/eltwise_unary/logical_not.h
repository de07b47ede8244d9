#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_ALIAS(logical_not_tile_init, LOGICAL_NOT, INIT, ANY);

template <DataFormat format>
ALWI void logical_not_tile(uint32_t tile) {
    MATH(tw_device::vector_unary(tw_device::by_format(format, TW_VECTOR_LOGICAL_NOT, TW_VECTOR_EQ_SCALAR_INT), tile));
}

}  // namespace ckernel
