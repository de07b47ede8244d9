// The activations of linear, on the first tiles of Dest.
#pragma once

#include "api/compute/compute_kernel_api.h"
#include "api/compute/eltwise_unary/gelu.h"
#include "api/compute/eltwise_unary/relu.h"
#include "linear/layout.h"

#ifdef TRISC_MATH
#include "llk_math_eltwise_unary_sfpu_macros.h"
#include "sfpi.h"

namespace ckernel::sfpu {

// gelu(x) = x / 2 + |x| (1 / 2 - Q(|x|)), where Q is the tail of the normal distribution. The eighth root of Q is
// nearly a polynomial, which then falls below zero for good. Within 1.3e-5, at a fifth of the cost of gelu_tile.
inline void short_gelu_face() {
    using namespace sfpi;
    const vFloat c0 = 0.917001903f, c1 = -0.0914061442f, c2 = -0.0319535658f;
#pragma GCC unroll 8
    for (uint32_t vector = 0; vector < 8; ++vector) {
        const vFloat x = dst_reg[0];
        const vFloat size = sfpi::abs(x);
        vFloat root = size * vConstFloatPrgm2 + vConstFloatPrgm1;
        root = root * size + vConstFloatPrgm0;
        root = root * size + c2;
        root = root * size + c1;
        root = sfpi::max(root * size + c0, 0.0f);
        root *= root;
        root *= root;
        const vFloat half = 0.5f;
        dst_reg[0] = size * (half - root * root) + half * x;
        dst_reg++;
    }
}

inline void short_gelu_init() {
    sfpi::vConstFloatPrgm0 = -0.000902166183f;
    sfpi::vConstFloatPrgm1 = 0.00186691119f;
    sfpi::vConstFloatPrgm2 = -0.000182119897f;
}

}  // namespace ckernel::sfpu
#endif

namespace linear {

inline void short_gelu_tile_init() {
    MATH((SFPU_UNARY_INIT(unused)));
    MATH((sfpu::short_gelu_init()));
}

inline void short_gelu_tile([[maybe_unused]] uint32_t tile) {
    MATH((SFPU_UNARY_CALL_NO_TEMPLATE_ARGS(DST_SYNC_MODE, DST_ACCUM_MODE, short_gelu_face, tile, VectorMode::RC)));
}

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
    } else if (activation == LINEAR_SHORT_GELU) {
        on_tiles(tiles, short_gelu_tile_init, short_gelu_tile);
    } else if (activation == LINEAR_SILU) {
        on_tiles(
            tiles, [] { silu_tile_init(); }, [](uint32_t tile) { silu_tile(tile); });
    } else if (activation == LINEAR_RELU) {
        on_tiles(
            tiles, [] { relu_tile_init(); }, [](uint32_t tile) { relu_tile(tile); });
    }
}

}  // namespace linear
