#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_ALIAS(cumsum_tile_init, CUMSUM, INIT, ANY);

template <typename = void>
ALWI void cumsum_tile(uint32_t tile, bool first = true) {
    if (!first) {
        MATH(tw_device::note<TW_NOTE_USES_REGISTERS>());
    }
    MATH(tw_device::vector_unary(TW_VECTOR_CUMSUM, tile, first));
    MATH(tw_device::note<TW_NOTE_KEEPS_REGISTERS>());
}

}  // namespace ckernel
