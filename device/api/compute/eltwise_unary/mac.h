#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

template <DataFormat>
ALWI void mac_tile_init() {
    MATH(tw_device::vector_init(TW_VECTOR_MAC | TW_INIT_FLOATS));
}

// The card replays what its init recorded, which is tile 0 = tile 0 * tile 1 + tile 2 whatever the indices are.
TW_HEAD_FLOATS ALWI void mac_tile(uint32_t, uint32_t, uint32_t, uint32_t) {
    MATH(tw_device::vector_ternary(TW_VECTOR_MAC | TW_FORM_FLOATS, 0, 1, 2, 0));
}

}  // namespace ckernel
