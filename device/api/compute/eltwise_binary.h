// Element-wise add, subtract and multiply on the matrix unit. A multiply always adds to Dest.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <bool with_unpacker, EltwiseBinaryType type>
ALWI void binary_tiles_init(uint32_t, uint32_t, bool adds_to_dest = false, TW_CALL_LINE) {
    const uint32_t word = tw_device::binary_word<type> | (adds_to_dest && type != ELWMUL ? TW_MATRIX_ACCUMULATE : 0);
    tw_device::init_math(word);
    if constexpr (with_unpacker) {
        tw_device::init_unpack(word);
    }
}

#define TW_BINARY_FAMILY(name, type)                                                                        \
    ALWI void name##_init(uint32_t cb_a, uint32_t cb_b, bool adds_to_dest = false, TW_CALL_LINE) {          \
        binary_tiles_init<true, type>(cb_a, cb_b, adds_to_dest);                                            \
    }                                                                                                       \
    template <bool = DST_ACCUM_MODE>                                                                        \
    ALWI void name##_tiles(uint32_t cb_a, uint32_t cb_b, uint32_t tile_a, uint32_t tile_b, uint32_t dest) { \
        tw_device::run_binary(tw_device::binary_word<type>, cb_a, cb_b, tile_a, tile_b, dest);              \
    }                                                                                                       \
    template <bool = DST_ACCUM_MODE>                                                                        \
    ALWI void name##_block(uint32_t cb_a, uint32_t cb_b, uint32_t tile_a, uint32_t tile_b, uint32_t dest,   \
                           uint32_t tiles) {                                                                \
        for (uint32_t i = 0; i < tiles; ++i) {                                                              \
            name##_tiles(cb_a, cb_b, tile_a + i, tile_b + i, dest + i);                                     \
        }                                                                                                   \
    }                                                                                                       \
    template <EltwiseBinaryReuseDestType reuse>                                                             \
    ALWI void name##_reuse_dest_init(uint32_t cb, TW_CALL_LINE) {                                           \
        tw_device::init_matrix(tw_device::binary_word<type, BroadcastType::NONE, reuse>);                   \
    }                                                                                                       \
    template <EltwiseBinaryReuseDestType reuse, bool = DST_ACCUM_MODE>                                      \
    ALWI void name##_reuse_dest_tiles(uint32_t cb, uint32_t tile, uint32_t dest) {                          \
        tw_device::run_unary(tw_device::binary_word<type, BroadcastType::NONE, reuse>, cb, tile, dest);     \
    }

TW_BINARY_FAMILY(add, ELWADD)
TW_BINARY_FAMILY(sub, ELWSUB)
TW_BINARY_FAMILY(mul, ELWMUL)

}  // namespace ckernel

#include "compat/eltwise_binary.h"
