// Sets the formats and makes Dest ready, before any other compute call.
#pragma once

#include "api/compute/common_globals.h"
#include "api/compute/src_order.h"

namespace ckernel {

template <SrcOrder order = SrcOrder::Regular>
ALWI void compute_kernel_hw_startup(uint32_t first_cb, uint32_t second_cb, uint32_t out_cb) {
    UNPACK(constexpr bool reverse = order == SrcOrder::Reverse);
    UNPACK(TW_CALL(UNPACK_FORMATS, reverse ? second_cb : first_cb, reverse ? first_cb : second_cb, 1));
    MATH(TW_CALL(MATH_START));
    PACK(TW_CALL(PACK_FORMAT, out_cb, 1));
}

ALWI void compute_kernel_hw_startup(uint32_t in_cb, uint32_t out_cb) {
    compute_kernel_hw_startup(in_cb, in_cb, out_cb);
}

TW_REFUSED_FUNCTION(enable_fp32_dest_acc)
TW_REFUSED_FUNCTION(disable_fp32_dest_acc)

template <bool wide>
ALWI void set_fp32_dest_acc() {
    TW_REFUSE_IF(wide != DST_ACCUM_MODE, "changing the width of Dest within a kernel");
}

template <bool wide>
ALWI void restore_fp32_dest_acc() {
    set_fp32_dest_acc<wide>();
}

}  // namespace ckernel
