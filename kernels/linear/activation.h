// The activations of linear, on the first tiles of Dest.
#pragma once

#include "api/compute/compute_kernel_api.h"
#include "api/compute/eltwise_unary/gelu.h"
#include "api/compute/eltwise_unary/relu.h"
#include "linear/layout.h"

namespace linear {

template <typename Init, typename Apply>
inline void on_tiles(uint32_t tiles, Init init, Apply apply) {
    init();
    for (uint32_t tile = 0; tile < tiles; ++tile) {
        apply(tile);
    }
}

inline void activate(uint32_t activation, uint32_t tiles) {
    if (activation == LINEAR_GELU) {
        on_tiles(
            tiles, [] { gelu_tile_init<false>(); }, [](uint32_t tile) { gelu_tile<false>(tile); });
    } else if (activation == LINEAR_SILU) {
        on_tiles(
            tiles, [] { silu_tile_init(); }, [](uint32_t tile) { silu_tile(tile); });
    } else if (activation == LINEAR_RELU) {
        on_tiles(
            tiles, [] { relu_tile_init(); }, [](uint32_t tile) { relu_tile(tile); });
    }
}

}  // namespace linear
