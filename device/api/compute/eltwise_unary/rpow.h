#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_ALIAS(rpow_tile_init, RPOW, INIT, ANY);

TW_HEAD_PLAIN ALWI void rpow_tile(uint32_t tile, uint32_t base, int vector_mode = VectorMode::RC) {
    MATH(tw_device::vector_on_faces(TW_VECTOR_RPOW | TW_FORM_PLAIN, tw_device::faces_of(vector_mode), tile, base));
}

}  // namespace ckernel
