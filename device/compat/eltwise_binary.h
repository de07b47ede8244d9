// What the vendor has dropped from api/compute/eltwise_binary.h, which includes this at its end.
#pragma once

#include "compat/dropped.h"

namespace ckernel {

template <EltwiseBinaryType type = ELWADD, EltwiseBinaryReuseDestType reuse = EltwiseBinaryReuseDestType::NONE>
TW_DROPPED_CALL(binary_dest_reuse_tiles_init, "0.81",
                "use add_reuse_dest_init(), sub_reuse_dest_init() or mul_reuse_dest_init()")
(uint32_t, TW_CALL_LINE) {
    tw_device::init_matrix(tw_device::binary_word<type, BroadcastType::NONE, reuse>);
}

template <EltwiseBinaryType type = ELWADD, EltwiseBinaryReuseDestType reuse = EltwiseBinaryReuseDestType::NONE>
TW_DROPPED_CALL(binary_dest_reuse_tiles, "0.81",
                "use add_reuse_dest_tiles(), sub_reuse_dest_tiles() or mul_reuse_dest_tiles()")
(uint32_t cb, uint32_t tile, uint32_t dest) {
    tw_device::run_unary(tw_device::binary_word<type, BroadcastType::NONE, reuse>, cb, tile, dest);
}

TW_DROPPED_CALL(binary_op_init_common, "0.81",
                "call compute_kernel_hw_startup() once, then add_init(), sub_init() or mul_init()")
(uint32_t cb_a, uint32_t cb_b, uint32_t out_cb, TW_CALL_LINE) {
    compute_kernel_hw_startup(cb_a, cb_b, out_cb);
    tw_device::init_unpack(tw_device::binary_word<ELWADD>);
}

#define TW_TILES_INIT(name, successor)                                                \
    TW_DROPPED_CALL(name, "0.81", "use " #successor "()")                             \
    (uint32_t cb_a = 0, uint32_t cb_b = 1, bool adds_to_dest = false, TW_CALL_LINE) { \
        successor(cb_a, cb_b, adds_to_dest);                                          \
    }

TW_TILES_INIT(add_tiles_init, add_init)
TW_TILES_INIT(sub_tiles_init, sub_init)
TW_TILES_INIT(mul_tiles_init, mul_init)

}  // namespace ckernel
