// The older names of transpose.h.
#pragma once

#include "api/compute/transpose.h"

namespace ckernel {

ALWI void transpose_wh_init(uint32_t in_cb, uint32_t out_cb) {
    compute_kernel_hw_startup(in_cb, out_cb);
    transpose_init(in_cb);
}

ALWI void transpose_wh_init_short(uint32_t cb) { transpose_init(cb); }
ALWI void transpose_wh_tile(uint32_t cb, uint32_t tile, uint32_t dest) { transpose_tile(cb, tile, dest); }

}  // namespace ckernel
