// Sums and maxima over a tile's rows, its columns or both. Each accumulates in Dest.
#pragma once

#include "api/compute/common.h"

// Older kernels leave the template arguments to two defines.
#if defined(REDUCE_OP) && defined(REDUCE_DIM)
#define TW_REDUCE_TEMPLATE template <PoolType type = REDUCE_OP, ReduceDim dimension = REDUCE_DIM, bool = DST_ACCUM_MODE>
#else
#define TW_REDUCE_TEMPLATE template <PoolType type, ReduceDim dimension, bool = DST_ACCUM_MODE>
#endif

namespace ckernel {

TW_REDUCE_TEMPLATE
ALWI void reduce_init(uint32_t, uint32_t, uint32_t, TW_CALL_LINE) {
    TW_REFUSE_IF(type == PoolType::MIN, "a minimum on the matrix unit");
    tw_device::init_matrix(tw_device::reduce_word<type, dimension>);
    tw_device::set_packer(TW_PACK_REDUCE_MASK, tw_device::axis_of(dimension));
}

template <bool = false>
ALWI void reduce_uninit(uint32_t = 0) {
    tw_device::set_packer(TW_PACK_REDUCE_MASK, TW_AXIS_NONE);
}

TW_REDUCE_TEMPLATE
ALWI void reduce_tile(uint32_t cb, uint32_t scaler_cb, uint32_t tile, uint32_t scaler_tile, uint32_t dest) {
    tw_device::unpack_for_reduce(tw_device::reduce_word<type, dimension>, cb, scaler_cb, tile, scaler_tile);
    tw_device::run_math(tw_device::reduce_word<type, dimension>, dest);
}

TW_REDUCE_TEMPLATE
ALWI void reduce_block(uint32_t cb, uint32_t scaler_cb, uint32_t tile, uint32_t scaler_tile, uint32_t dest,
                       uint32_t tiles) {
    for (uint32_t i = 0; i < tiles; ++i) {
        reduce_tile<type, dimension>(cb, scaler_cb, tile + i, scaler_tile, dest + i);
    }
}

TW_REFUSED_FUNCTION(reduce_tile_math)

}  // namespace ckernel
