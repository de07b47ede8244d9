#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_ALIAS(where_tile_init, WHERE, INIT, ANY);

template <DataFormat format>
ALWI void where_tile(uint32_t condition, uint32_t if_true, uint32_t if_false, uint32_t result) {
    tw_device::require_width_of_dest(format);
    MATH(tw_device::vector_ternary(tw_device::by_format(format, TW_VECTOR_WHERE, TW_VECTOR_WHERE_INT), condition,
                                   if_true, if_false, result));
}

}  // namespace ckernel
