#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_ALIAS(copy_dest_values_init, COPY, INIT, ANY);

template <DataFormat format = DST_ACCUM_MODE ? DataFormat::Float32 : DataFormat::Float16_b>
ALWI void copy_dest_values(uint32_t from, uint32_t to) {
    tw_device::require_width_of_dest(format);
    MATH(tw_device::vector_binary(tw_device::by_format(format, TW_VECTOR_COPY, TW_VECTOR_COPY_INT), from, 0, to));
}

}  // namespace ckernel
