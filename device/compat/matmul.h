// What the vendor has dropped from api/compute/matmul.h, which includes this at its end.
#pragma once

#include "compat/dropped.h"

namespace ckernel {

TW_DROPPED_CALL(mm_init, "0.76", "call compute_kernel_hw_startup<SrcOrder::Reverse>() once, then matmul_init()")
(uint32_t left_cb, uint32_t right_cb, uint32_t out_cb, uint32_t turns_right = 0) {
    compute_kernel_hw_startup<SrcOrder::Reverse>(left_cb, right_cb, out_cb);
    matmul_init(left_cb, right_cb, turns_right);
}

TW_DROPPED_CALL(mm_init_short, "0.76", "use matmul_init()")
(uint32_t left_cb, uint32_t right_cb, uint32_t turns_right = 0) { matmul_init(left_cb, right_cb, turns_right); }

TW_DROPPED_CALL(mm_init_short_with_dt, "0.76", "call reconfig_data_format_srca(), then matmul_init()")
(uint32_t left_cb, uint32_t right_cb, uint32_t old_right_cb, uint32_t turns_right = 0) {
    reconfig_data_format_srca(old_right_cb, right_cb);
    matmul_init(left_cb, right_cb, turns_right);
}

TW_DROPPED_CALL(mm_block_init, "0.76",
                "call compute_kernel_hw_startup<SrcOrder::Reverse>() once, then matmul_block_init()")
(uint32_t left_cb, uint32_t right_cb, uint32_t out_cb, uint32_t turns_right = 0, uint32_t columns = 1,
 uint32_t rows = 1, uint32_t left_stride = 1) {
    compute_kernel_hw_startup<SrcOrder::Reverse>(left_cb, right_cb, out_cb);
    matmul_block_init(left_cb, right_cb, turns_right, columns, rows, left_stride);
}

TW_DROPPED_CALL(mm_block_init_short, "0.76", "use matmul_block_init()")
(uint32_t left_cb, uint32_t right_cb, uint32_t turns_right = 0, uint32_t columns = 1, uint32_t rows = 1,
 uint32_t left_stride = 1) {
    matmul_block_init(left_cb, right_cb, turns_right, columns, rows, left_stride);
}

TW_DROPPED_CALL(mm_block_init_short_with_dt, "0.76", "call reconfig_data_format_srca(), then matmul_block_init()")
(uint32_t left_cb, uint32_t right_cb, uint32_t old_right_cb, uint32_t turns_right = 0, uint32_t columns = 1,
 uint32_t rows = 1, uint32_t left_stride = 1) {
    reconfig_data_format_srca(old_right_cb, right_cb);
    matmul_block_init(left_cb, right_cb, turns_right, columns, rows, left_stride);
}

TW_DROPPED_CALL(mm_block_init_short_with_both_dt, "0.76", "call reconfig_data_format(), then matmul_block_init()")
(uint32_t left_cb, uint32_t right_cb, uint32_t old_left_cb, uint32_t old_right_cb, uint32_t turns_right = 0,
 uint32_t columns = 1, uint32_t rows = 1, uint32_t left_stride = 1) {
    reconfig_data_format(old_right_cb, right_cb, old_left_cb, left_cb);
    matmul_block_init(left_cb, right_cb, turns_right, columns, rows, left_stride);
}

TW_DROPPED_AND_REFUSED(matmul_tiles_math, "0.76", "use matmul_tiles()")

}  // namespace ckernel
