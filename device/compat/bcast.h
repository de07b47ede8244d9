// What the vendor has dropped from api/compute/bcast.h, which includes this at its end.
#pragma once

#include "compat/dropped.h"

namespace ckernel {

template <EltwiseBinaryType type, BroadcastType broadcast>
TW_DROPPED_CALL(init_bcast, "0.81", "call compute_kernel_hw_startup() once, then bcast_init()")
(uint32_t cb_a, uint32_t cb_b, uint32_t out_cb, TW_CALL_LINE) {
    compute_kernel_hw_startup(cb_a, cb_b, out_cb);
    bcast_init<type, broadcast>(cb_a, cb_b);
}

template <BroadcastType broadcast>
TW_DROPPED("unary_bcast_init with an output CB", "0.81",
           "call compute_kernel_hw_startup() once, then unary_bcast_init() with the input alone")
ALWI void unary_bcast_init(uint32_t in_cb, uint32_t out_cb) {
    compute_kernel_hw_startup(in_cb, out_cb);
    unary_bcast_init<broadcast>(in_cb);
}

template <BroadcastType, BroadcastType broadcast>
TW_DROPPED_CALL(reconfigure_unary_bcast, "0.81",
                "call reconfig_data_format() and pack_reconfig_data_format(), then unary_bcast_init()")
(uint32_t old_in_cb, uint32_t in_cb, uint32_t old_out_cb, uint32_t out_cb) {
    reconfig_data_format(old_in_cb, in_cb, old_in_cb, in_cb);
    pack_reconfig_data_format(old_out_cb, out_cb);
    unary_bcast_init<broadcast>(in_cb);
}

#define TW_SHORT_INIT(name, release, successor)                                                                  \
    TW_DROPPED_CALL(name, release, "use " #successor "()")(uint32_t cb_a = 0, uint32_t cb_b = 1, TW_CALL_LINE) { \
        successor(cb_a, cb_b);                                                                                   \
    }

TW_SHORT_INIT(add_bcast_rows_init_short, "0.81", add_bcast_rows_init)
TW_SHORT_INIT(add_bcast_cols_init_short, "0.81", add_bcast_cols_init)
TW_SHORT_INIT(add_bcast_scalar_init_short, "0.81", add_bcast_scalar_init)
TW_SHORT_INIT(add_tiles_bcast_scalar_init_short, TW_NEVER, add_bcast_scalar_init)
TW_SHORT_INIT(sub_bcast_rows_init_short, "0.81", sub_bcast_rows_init)
TW_SHORT_INIT(sub_bcast_cols_init_short, "0.81", sub_bcast_cols_init)
TW_SHORT_INIT(sub_bcast_scalar_init_short, TW_NEVER, sub_bcast_scalar_init)
TW_SHORT_INIT(sub_tiles_bcast_scalar_init_short, "0.81", sub_bcast_scalar_init)
TW_SHORT_INIT(mul_bcast_rows_init_short, "0.81", mul_bcast_rows_init)
TW_SHORT_INIT(mul_bcast_cols_init_short, "0.81", mul_bcast_cols_init)
TW_SHORT_INIT(mul_bcast_scalar_init_short, TW_NEVER, mul_bcast_scalar_init)
TW_SHORT_INIT(mul_tiles_bcast_scalar_init_short, "0.81", mul_bcast_scalar_init)

}  // namespace ckernel
