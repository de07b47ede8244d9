// The element-wise arithmetic of LayerNorm, in true fp32 on the vector unit. For the math thread.
// Each step works on the tile that on_tile selects; its other operands are given by their first vectors.
// Two vectors are in flight at a time, as an add or a multiply takes two cycles.
// With `short_code` a step is half as long and a tenth slower, for a kernel that would outgrow the card's room for
// code.
#pragma once

#include "common/lanes.h"

#ifdef TRISC_MATH

namespace tw::norm {

using namespace lanes;

// x += gate * residual, where the residual is the next tile and `gate` a band of equal rows.
template <bool gated, bool short_code = false>
inline void add_residual(uint32_t gate) {
    on_parts<short_code>([=](uint32_t, uint32_t down) {
        vFloat gate0, gate1;
        if constexpr (gated) {
            gate0 = dst_reg[gate - down];
            gate1 = dst_reg[gate - down + 1];
        }
        TW_UNROLL
        for (uint32_t band = 0; band < part_bands<short_code>; ++band) {
            const uint32_t at = band_at(band);
            vFloat a = dst_reg[at], b = dst_reg[at + 1];
            const vFloat more_a = dst_reg[tile_vectors + at], more_b = dst_reg[tile_vectors + at + 1];
            if constexpr (gated) {
                a = more_a * gate0 + a;
                b = more_b * gate1 + b;
            } else {
                a += more_a;
                b += more_b;
            }
            dst_reg[at] = a;
            dst_reg[at + 1] = b;
        }
    });
}

template <bool has_gamma, bool has_beta>
sfpi_inline vFloat affine(vFloat normal, const vFloat& gamma, const vFloat& beta) {
    if constexpr (has_gamma && has_beta) {
        return normal * gamma + beta;
    } else if constexpr (has_gamma) {
        return normal * gamma;
    } else if constexpr (has_beta) {
        return normal + beta;
    } else {
        return normal;
    }
}

// h = (h * scale + offset) * gamma + beta, with a statistics tile (moments.h) and two bands of equal rows.
template <bool centred, bool has_gamma, bool has_beta, bool short_code>
inline void normalise(uint32_t statistics, uint32_t gamma, uint32_t beta) {
    on_parts<short_code>([=](uint32_t across, uint32_t down) {
        vFloat gamma0, gamma1, beta0, beta1;
        if constexpr (has_gamma) {
            gamma0 = dst_reg[gamma - down];
            gamma1 = dst_reg[gamma - down + 1];
        }
        if constexpr (has_beta) {
            beta0 = dst_reg[beta - down];
            beta1 = dst_reg[beta - down + 1];
        }
        TW_UNROLL
        for (uint32_t band = 0; band < part_bands<short_code>; ++band) {
            const uint32_t at = band_at(band);
            vFloat a = dst_reg[at], b = dst_reg[at + 1];
            const vFloat scale = dst_reg[statistics - across + at + quarter_at(2)];
            if constexpr (centred) {
                const vFloat offset = dst_reg[statistics - across + at];
                a = a * scale + offset;
                b = b * scale + offset;
            } else {
                a *= scale;
                b *= scale;
            }
            a = affine<has_gamma, has_beta>(a, gamma0, beta0);
            b = affine<has_gamma, has_beta>(b, gamma1, beta1);
            dst_reg[at] = a;
            dst_reg[at + 1] = b;
        }
    });
}

// Rounds each row of the tile to multiples of a power of two, at most 63 of them, and puts the exact remainder in the
// tile at `low`. The matrix unit rounds a product to the scale of the largest among eight neighbours; with both
// factors on such grids, that loses nothing.
inline void split_on_grid(uint32_t low) {
    constexpr float headroom = 64.0f / 63.25f;     // keeps the largest from rounding up to 64 steps
    constexpr float largest_split = 0x1p100f;      // beyond it the rounder would overflow
    constexpr float steps_to_rounder = 0x1.8p18f;  // 1.5 * 2^23 steps, where a step is 2^-5 of the leading bit
    for (uint32_t band = 0; band < bands; ++band) {
        const uint32_t at = band_at(band);
        vFloat largest = sfpi::abs(vFloat(dst_reg[at]));
        TW_UNROLL
        for (uint32_t quarter = 1; quarter < quarters; ++quarter) {
            largest = sfpi::max(largest, sfpi::abs(vFloat(dst_reg[at + quarter_at(quarter)])));
        }
        largest = sfpi::min(sub_row_maximum(largest), vFloat(largest_split)) * headroom;
        const vFloat rounder = sfpi::as<vFloat>(sfpi::as<vInt>(largest) & 0x7F800000) * steps_to_rounder;
        TW_UNROLL
        for (uint32_t face = at; face <= at + quarter_at(2); face += quarter_at(2)) {
            const vFloat a = dst_reg[face], b = dst_reg[face + 1];
            vFloat high_a = a + rounder, high_b = b + rounder;
            high_a -= rounder;
            high_b -= rounder;
            dst_reg[face] = high_a;
            dst_reg[face + 1] = high_b;
            high_a = a - high_a;
            high_b = b - high_b;
            dst_reg[low + face] = high_a;
            dst_reg[low + face + 1] = high_b;
        }
    }
}

}  // namespace tw::norm

#endif
