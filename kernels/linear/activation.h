// The activations of linear, on the first tiles of Dest. The pack thread drives the vector unit for them, after
// tile_regs_wait, so that the math thread can sum the next block meanwhile.
#pragma once

#include "api/compute/compute_kernel_api.h"
#include "api/compute/eltwise_unary/gelu.h"
#include "linear/layout.h"

#ifdef TRISC_PACK
#include "llk_math_eltwise_unary_sfpu_macros.h"
#include "sfpi.h"

namespace ckernel::sfpu {

struct Tail {
    float c0, c1, c2, c3, c4, c5;
};
constexpr Tail erf_tail = {0.917001903f,     -0.0914061442f, -0.0319535658f,
                           -0.000902166183f, 0.00186691119f, -0.000182119897f};
constexpr Tail tanh_tail = {0.91694438f,     -0.090966507f,  -0.0331434329f,
                            0.000552682046f, 0.00126577974f, -0.000128166261f};

// gelu(x) = x / 2 + |x| (1 / 2 - Q(|x|)), where Q is the tail of the normal distribution. The eighth root of Q is
// nearly a polynomial, which then falls below zero for good. Within 1.3e-5, at a fifth of the cost of gelu_tile.
// Two vectors are in flight at a time, as an add or a multiply takes two cycles.
template <bool tanh_form>
inline void short_gelu_face() {
    using namespace sfpi;
    constexpr Tail tail = tanh_form ? tanh_tail : erf_tail;
    const vFloat c0 = tail.c0, c1 = tail.c1, c2 = tail.c2;
#pragma GCC unroll 4
    for (uint32_t pair = 0; pair < 4; ++pair) {
        const vFloat size_a = sfpi::abs(vFloat(dst_reg[0])), size_b = sfpi::abs(vFloat(dst_reg[1]));
        vFloat a = size_a * vConstFloatPrgm2 + vConstFloatPrgm1, b = size_b * vConstFloatPrgm2 + vConstFloatPrgm1;
        const auto raise = [&](const vFloat& coefficient) __attribute__((always_inline)) {
            a = a * size_a + coefficient;
            b = b * size_b + coefficient;
        };
        const auto square = [&]() __attribute__((always_inline)) {
            a *= a;
            b *= b;
        };
        raise(vConstFloatPrgm0);
        raise(c2);
        raise(c1);
        raise(c0);
        a = sfpi::max(a, 0.0f);
        b = sfpi::max(b, 0.0f);
        square();
        square();
        square();
        a = sfpi::max(vFloat(dst_reg[0]), 0.0f) - size_a * a;
        b = sfpi::max(vFloat(dst_reg[1]), 0.0f) - size_b * b;
        dst_reg[0] = a;
        dst_reg[1] = b;
        dst_reg += 2;
    }
}

template <bool tanh_form>
inline void short_gelu_init() {
    constexpr Tail tail = tanh_form ? tanh_tail : erf_tail;
    sfpi::vConstFloatPrgm0 = tail.c3;
    sfpi::vConstFloatPrgm1 = tail.c4;
    sfpi::vConstFloatPrgm2 = tail.c5;
}

inline void relu_face() {
#pragma GCC unroll 8
    for (uint32_t vector = 0; vector < 8; ++vector) {
        sfpi::dst_reg[0] = sfpi::max(sfpi::vFloat(sfpi::dst_reg[0]), 0.0f);
        sfpi::dst_reg++;
    }
}

// The packer rounds to nearest, so half of the dropped bits' range is added here, and it adds the other half.
inline void round_outward_face(uint32_t dropped_bits) {
    using namespace sfpi;
    const vInt nearly_half = static_cast<int>(dropped_bits / 2);
#pragma GCC unroll 8
    for (uint32_t vector = 0; vector < 8; ++vector) {
        dst_reg[0] = as<vFloat>(as<vInt>(vFloat(dst_reg[0])) + nearly_half);
        dst_reg++;
    }
}

}  // namespace ckernel::sfpu
#endif

namespace linear {

inline void plain_init() { PACK((SFPU_UNARY_INIT(unused))); }

inline void relu_tile([[maybe_unused]] uint32_t tile) {
    PACK((SFPU_UNARY_CALL_NO_TEMPLATE_ARGS(DST_SYNC_MODE, DST_ACCUM_MODE, relu_face, tile, VectorMode::RC)));
}

template <bool tanh_form>
inline void short_gelu_tile_init() {
    plain_init();
    PACK((sfpu::short_gelu_init<tanh_form>()));
}

template <bool tanh_form>
inline void short_gelu_tile([[maybe_unused]] uint32_t tile) {
    PACK((SFPU_UNARY_CALL_NO_TEMPLATE_ARGS(DST_SYNC_MODE, DST_ACCUM_MODE, short_gelu_face<tanh_form>, tile,
                                           VectorMode::RC)));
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
            tiles, [] { gelu_tile_init_pack<false>(); }, [](uint32_t tile) { gelu_tile_pack<false>(tile); });
    } else if (activation == LINEAR_SHORT_GELU) {
        on_tiles(tiles, short_gelu_tile_init<false>, short_gelu_tile<false>);
    } else if (activation == LINEAR_GELU_TANH) {
        on_tiles(
            tiles, [] { gelu_tanh_tile_init_pack(); }, [](uint32_t tile) { gelu_tanh_tile_pack(tile); });
    } else if (activation == LINEAR_SHORT_GELU_TANH) {
        on_tiles(tiles, short_gelu_tile_init<true>, short_gelu_tile<true>);
    } else if (activation == LINEAR_SILU) {
        on_tiles(
            tiles, [] { silu_tile_init_pack(); }, [](uint32_t tile) { silu_tile_pack(tile); });
    } else if (activation == LINEAR_RELU) {
        on_tiles(tiles, plain_init, relu_tile);
    }
}

// Makes the pack that follows round away from zero. A value that has none of `dropped_bits` stays as it is.
inline void round_outward([[maybe_unused]] uint32_t dropped_bits, uint32_t tiles) {
    on_tiles(tiles, plain_init, [=]([[maybe_unused]] uint32_t tile) {
        PACK((SFPU_UNARY_CALL_NO_TEMPLATE_ARGS(DST_SYNC_MODE, DST_ACCUM_MODE, round_outward_face, tile, VectorMode::RC,
                                               dropped_bits)));
    });
}

}  // namespace linear
