// From a CB to Dest, transposed.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <bool = DST_ACCUM_MODE>
ALWI void transpose_init(uint32_t cb, TW_CALL_LINE) {
    tw_device::init_move(tw_device::matrix_word(TW_MATRIX_TRANSPOSE), cb);
}

template <bool = DST_ACCUM_MODE>
ALWI void transpose_tile(uint32_t cb, uint32_t tile, uint32_t dest) {
    tw_device::run_unary(tw_device::matrix_word(TW_MATRIX_TRANSPOSE), cb, tile, dest);
}

template <bool = DST_ACCUM_MODE>
ALWI void transpose_block(uint32_t cb, uint32_t tile, uint32_t dest, uint32_t tiles) {
    for (uint32_t i = 0; i < tiles; ++i) {
        transpose_tile(cb, tile + i, dest + i);
    }
}

}  // namespace ckernel
