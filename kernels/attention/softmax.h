// The steps of a softmax, on tiles of an fp32 Dest. For the math thread; `other` counts tiles from the one worked on.
#pragma once

#include "common/lanes.h"

#ifdef TRISC_MATH

namespace attention::softmax {

using namespace tw::lanes;

// Raises the first vector of each band of the other tile to these scores, and clears them for the next product.
[[gnu::noinline]] inline void fold_into_maxima(uint32_t other) {
    TW_UNROLL
    for (uint32_t band = 0; band < bands; ++band) {
        const uint32_t kept = other * tile_vectors + band_at(band);
        vFloat largest = dst_reg[kept];
        TW_UNROLL
        for (uint32_t quarter = 0; quarter < quarters; ++quarter) {
            const vFloat score = dst_reg[band_at(band) + quarter_at(quarter)];
            dst_reg[band_at(band) + quarter_at(quarter)] = 0.0f;
            largest = sfpi::max(largest, score);
        }
        dst_reg[kept] = largest;
    }
}

// Gives all eight lanes of a row the largest of them.
[[gnu::noinline]] inline void spread_maxima() {
    for (uint32_t band = 0; band < bands; ++band) {
        vFloat largest = dst_reg[band_at(band)];
        TW_UNROLL
        for (uint32_t distance = 1; distance < 8; distance *= 2) {
            vFloat turned = largest;
            TW_UNROLL
            for (uint32_t step = 0; step < distance; ++step) {
                turned = sfpi::subvec_shflror1(turned);
            }
            largest = sfpi::max(largest, turned);
        }
        dst_reg[band_at(band)] = largest;
    }
}

// 1 + c1 f + c2 f^2 + c3 f^3 is 2^f within 1.1e-4 for |f| <= 1/2, a tenth of what the matrix unit cuts off a weight.
// c3 has few enough bits to be part of an instruction.
constexpr float c1 = 0.69329259f, c2 = 0.24222254f, c3 = 225.0f / 4096;

inline void prepare_weights(uint32_t log2_scale) {
    sfpi::vConstFloatPrgm0 = __builtin_bit_cast(float, log2_scale);
    sfpi::vConstFloatPrgm1 = c1;
    sfpi::vConstFloatPrgm2 = c2;
}

// Turns scores into 2^((score - maximum) * log2_scale), in well under half the time of a scaling and exp_tile.
// Two vectors take turns, so that neither waits for the multiplier.
[[gnu::noinline]] inline void make_weights(uint32_t other) {
    // Adding this rounds to an integer, and leaves that in the low bits as a biased exponent. -127 gives a weight of 0.
    const vFloat rounder = 0x1.8p23f + 127;
    for (uint32_t band = 0; band < bands; ++band) {
        const vFloat maximum = dst_reg[other * tile_vectors + band_at(band)];
        TW_UNROLL
        for (uint32_t quarter = 0; quarter < quarters; quarter += 2) {
            const uint32_t at = band_at(band) + quarter_at(quarter);
            vFloat a = dst_reg[at], b = dst_reg[at + 1];
            a = a - maximum, b = b - maximum;
            a = a * sfpi::vConstFloatPrgm0, b = b * sfpi::vConstFloatPrgm0;
            a = sfpi::max(a, -127.0f), b = sfpi::max(b, -127.0f);
            const vFloat whole_a = a + rounder, whole_b = b + rounder;
            vFloat p = whole_a - rounder, q = whole_b - rounder;
            a = a - p, b = b - q;
            p = a * c3 + sfpi::vConstFloatPrgm2, q = b * c3 + sfpi::vConstFloatPrgm2;
            p = p * a + sfpi::vConstFloatPrgm1, q = q * b + sfpi::vConstFloatPrgm1;
            p = p * a + 1.0f, q = q * b + 1.0f;
            p = p * sfpi::as<vFloat>(sfpi::as<vInt>(whole_a) << 23);
            q = q * sfpi::as<vFloat>(sfpi::as<vInt>(whole_b) << 23);
            dst_reg[at] = p, dst_reg[at + 1] = q;
        }
    }
}

// Divides the first `tiles` by the next, whose columns are all alike. A sum of weights is at least 1, as the largest
// score's weight is, unless the mask closes every key: that query gets zeros.
[[gnu::noinline]] inline void normalise(uint32_t tiles) {
    for (uint32_t band = 0; band < bands; ++band) {
        vFloat sum = dst_reg[tiles * tile_vectors + band_at(band)];
        sum = sfpi::max(sum, 1.0f);
        vFloat inverse = sfpi::approx_recip(sum);
        TW_UNROLL
        for (uint32_t step = 0; step < 2; ++step) {
            inverse = inverse * (2.0f - sum * inverse);
        }
        for (uint32_t at = band_at(band); at < tiles * tile_vectors; at += tile_vectors) {
            TW_UNROLL
            for (uint32_t quarter = 0; quarter < quarters; quarter += 2) {
                vFloat a = dst_reg[at + quarter_at(quarter)], b = dst_reg[at + quarter_at(quarter + 1)];
                a = a * inverse, b = b * inverse;
                dst_reg[at + quarter_at(quarter)] = a, dst_reg[at + quarter_at(quarter + 1)] = b;
            }
        }
    }
}

}  // namespace attention::softmax

#endif
