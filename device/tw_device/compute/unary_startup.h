// Start-up for a kernel that copies tiles to Dest and works on them there.
#pragma once

#include "api/compute/tile_move_copy.h"

namespace ckernel {

template <bool = DST_ACCUM_MODE>
ALWI void unary_op_init_common(uint32_t in_cb, uint32_t out_cb) {
    compute_kernel_hw_startup(in_cb, out_cb);
    copy_init(in_cb);
}

template <bool = DST_ACCUM_MODE>
ALWI void init_sfpu(uint32_t in_cb, uint32_t out_cb) {
    unary_op_init_common(in_cb, out_cb);
}

}  // namespace ckernel
