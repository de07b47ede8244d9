// The older names of transpose.h.
#pragma once

#include "api/compute/transpose.h"
#include "compat/dropped.h"

namespace ckernel {

TW_DROPPED_CALL(transpose_wh_init, "0.81", "call compute_kernel_hw_startup() once, then transpose_init()")
(uint32_t in_cb, uint32_t out_cb) {
    compute_kernel_hw_startup(in_cb, out_cb);
    transpose_init(in_cb);
}

TW_DROPPED_CALL(transpose_wh_init_short, "0.81", "use transpose_init()")(uint32_t cb) { transpose_init(cb); }
TW_DROPPED_CALL(transpose_wh_tile, "0.81", "use transpose_tile()")(uint32_t cb, uint32_t tile, uint32_t dest) {
    transpose_tile(cb, tile, dest);
}

}  // namespace ckernel
