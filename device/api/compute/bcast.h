// Element-wise operations that repeat the second operand's row 0, column 0 or first element.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <EltwiseBinaryType type, BroadcastType broadcast>
ALWI void bcast_init(uint32_t, uint32_t, TW_CALL_LINE) {
    tw_device::init_matrix(tw_device::binary_word<type, broadcast>);
}

template <EltwiseBinaryType type, BroadcastType broadcast, bool = DST_ACCUM_MODE>
ALWI void any_tiles_bcast(uint32_t cb_a, uint32_t cb_b, uint32_t tile_a, uint32_t tile_b, uint32_t dest,
                          uint32_t row = 0) {
    tw_device::run_binary(tw_device::binary_word<type, broadcast>, cb_a, cb_b, tile_a, tile_b, dest, row);
}

#define TW_BROADCAST_FORM(name, type, form, broadcast)                                                                 \
    ALWI void name##_bcast_##form##_init(uint32_t cb_a, uint32_t cb_b, TW_CALL_LINE) {                                 \
        bcast_init<type, BroadcastType::broadcast>(cb_a, cb_b);                                                        \
    }                                                                                                                  \
    template <bool = DST_ACCUM_MODE>                                                                                   \
    ALWI void name##_tiles_bcast_##form(uint32_t cb_a, uint32_t cb_b, uint32_t tile_a, uint32_t tile_b, uint32_t dest, \
                                        uint32_t row = 0) {                                                            \
        any_tiles_bcast<type, BroadcastType::broadcast>(cb_a, cb_b, tile_a, tile_b, dest, row);                        \
    }

#define TW_BROADCAST_FAMILY(name, type)                                                                         \
    TW_BROADCAST_FORM(name, type, rows, ROW)                                                                    \
    TW_BROADCAST_FORM(name, type, cols, COL)                                                                    \
    TW_BROADCAST_FORM(name, type, scalar, SCALAR)                                                               \
    template <BroadcastType broadcast, bool = DST_ACCUM_MODE>                                                   \
    ALWI void name##_tiles_bcast(uint32_t cb_a, uint32_t cb_b, uint32_t tile_a, uint32_t tile_b, uint32_t dest, \
                                 uint32_t row = 0) {                                                            \
        any_tiles_bcast<type, broadcast>(cb_a, cb_b, tile_a, tile_b, dest, row);                                \
    }

TW_BROADCAST_FAMILY(add, ELWADD)
TW_BROADCAST_FAMILY(sub, ELWSUB)
TW_BROADCAST_FAMILY(mul, ELWMUL)

template <BroadcastType broadcast, bool = DST_ACCUM_MODE>
ALWI void unary_bcast_init(uint32_t) {
    tw_device::init_matrix(tw_device::unary_word<broadcast>);
}

template <BroadcastType broadcast, bool = DST_ACCUM_MODE>
ALWI void unary_bcast(uint32_t cb, uint32_t tile, uint32_t dest) {
    tw_device::run_unary(tw_device::unary_word<broadcast>, cb, tile, dest);
}

// The next init sets all that this would restore.
template <BroadcastType>
ALWI void unary_bcast_uninit(uint32_t) {}

}  // namespace ckernel

#include "compat/bcast.h"
