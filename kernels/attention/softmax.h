// The vector unit's part of a softmax. Tiles count from the one that on_tile selects.
#pragma once

#define TW_LANES_ON_PACK_THREAD
#include "common/lanes.h"

#include "attention/passes.h"

#if defined(TRISC_MATH) || defined(TRISC_PACK)

namespace attention::softmax {

using namespace tw::lanes;

constexpr uint32_t dest_tiles = ATTENTION_DEST_TILES(precise);
// A maximum starts above a closed key's score, so that such keys get no weight even if there is no other. Approximate
// scores pass through the matrix unit, which has no infinity: they are halved with their mask, to leave room below.
constexpr uint32_t lowest_bits = precise ? 0xFF7FFFFF : 0xFF000000, closed_bits = precise ? 0xFF800000 : 0xFF7F0000;

// A store to a 16-bit Dest would cut the value.
sfpi_inline vFloat rounded(vFloat value) {
    if constexpr (precise) {
        return value;
    } else {
        return sfpi::convert<sfpi::vFloat16b>(value, sfpi::RoundMode::Nearest);
    }
}

// The matrix unit would cut the rest off at HiFi2.
sfpi_inline vFloat rounded_to_7_bits(vFloat value) {
    return sfpi::as<vFloat>((sfpi::as<vInt>(value) + (1 << 16)) & -(1 << 17));
}

// Scales a tile of scores, and adds the mask that lies half of Dest further on.
[[gnu::noinline]] inline void scale_scores(uint32_t scale_bits) {
    const vFloat scale = from_bits(scale_bits);
    on_each_band([&] {
        TW_UNROLL
        for (uint32_t left = 0; left <= quarter_at(2); left += quarter_at(2)) {
            vFloat a = dst_reg[left], b = dst_reg[left + 1];
            if constexpr (masked) {
                constexpr uint32_t mask = dest_tiles / 2 * tile_vectors;
                const vFloat mask_a = dst_reg[mask + left], mask_b = dst_reg[mask + left + 1];
                a = a * scale + mask_a, b = b * scale + mask_b;
            } else {
                a = a * scale, b = b * scale;
            }
            if constexpr (!precise) {
                a = a * 0.5f, b = b * 0.5f;
                a = sfpi::max(a, from_bits(closed_bits)), b = sfpi::max(b, from_bits(closed_bits));
            }
            dst_reg[left] = rounded(a), dst_reg[left + 1] = rounded(b);
        }
    });
}

// Closes the keys from `open` on, which with `diagonal` rises by one from row to row.
[[gnu::noinline]] inline void close_keys(int open, bool diagonal) {
    const vFloat closed = from_bits(closed_bits);
    vInt beyond = (vInt(sfpi::vConstTileId) & 15) - open;
    if (diagonal) {
        beyond -= sub_row();
    }
    on_each_band([&] {
        TW_UNROLL
        for (uint32_t quarter = 0; quarter < quarters; ++quarter) {
            v_if(beyond >= -static_cast<int>(quarter / 2 * 16 + quarter % 2)) { dst_reg[quarter_at(quarter)] = closed; }
            v_endif;
        }
        if (diagonal) {
            beyond -= static_cast<int>(band_rows);
        }
    });
}

// Leaves the largest of each lane of `tiles` in the first vector of each band. Of peaks, only those vectors count.
template <bool of_peaks>
[[gnu::noinline]] inline void fold_tiles(uint32_t tiles) {
    on_each_band([&] {
        vFloat largest = dst_reg[0];
        TW_UNROLL
        for (uint32_t tile = 0; tile < dest_tiles; ++tile) {
            if (tile == tiles) {
                break;
            }
            TW_UNROLL
            for (uint32_t quarter = tile == 0; quarter < (of_peaks ? 1 : quarters); ++quarter) {
                largest = sfpi::max(largest, vFloat(dst_reg[tile * tile_vectors + quarter_at(quarter)]));
            }
        }
        dst_reg[0] = largest;
    });
}

// 1 + c1 f + c2 f^2 + c3 f^3 is 2^f within 1.1e-4 for |f| <= 1/2, a tenth of what the matrix unit cuts off a weight.
// c3 has few enough bits to be part of an instruction.
constexpr float c1 = 0.69329259f, c2 = 0.24222254f, c3 = 225.0f / 4096;
// Adding this rounds to an integer, and leaves that in the low bits as a biased exponent. -127 gives a weight of 0.
constexpr float rounding_term = 0x1.8p23f + 127;

inline void prepare_exponential(uint32_t log2_scale) {
    sfpi::vConstFloatPrgm0 = __builtin_bit_cast(float, log2_scale);
    sfpi::vConstFloatPrgm1 = c1;
    sfpi::vConstFloatPrgm2 = c2;
}

// 2^(x * log2_scale) for x <= 0, in well under half the time of a scaling and exp_tile. Vectors take turns, so that
// none waits for the multiplier.
template <uint32_t count>
sfpi_inline void exponentials(vFloat (&x)[count], vFloat rounder) {
    vFloat whole[count], p[count];
#define TW_FOR_EACH(...) TW_UNROLL for (uint32_t i = 0; i < count; ++i) __VA_ARGS__
    TW_FOR_EACH(x[i] = x[i] * sfpi::vConstFloatPrgm0);
    TW_FOR_EACH(x[i] = sfpi::max(x[i], -127.0f));
    TW_FOR_EACH(whole[i] = x[i] + rounder);
    TW_FOR_EACH(p[i] = whole[i] - rounder);
    TW_FOR_EACH(x[i] = x[i] - p[i]);
    TW_FOR_EACH(p[i] = x[i] * c3 + sfpi::vConstFloatPrgm2);
    TW_FOR_EACH(p[i] = p[i] * x[i] + sfpi::vConstFloatPrgm1);
    TW_FOR_EACH(p[i] = p[i] * x[i] + 1.0f);
    TW_FOR_EACH(x[i] = p[i] * sfpi::as<vFloat>(sfpi::as<vInt>(whole[i]) << 23));
#undef TW_FOR_EACH
}

// Makes the first tile's maxima from the peaks in the second. Unless `is_first`, the maxima that it holds count too,
// and the second tile gets the factors for the earlier sums. Each band has these in its first vector.
[[gnu::noinline]] inline void raise_maxima(bool is_first) {
    const vFloat rounder = rounding_term;
    on_each_band([&] {
        const vFloat peak = fold_sub_rows(dst_reg[tile_vectors], [](vFloat a, vFloat b) { return sfpi::max(a, b); });
        if (is_first) {
            dst_reg[0] = sfpi::max(peak, from_bits(lowest_bits));
        } else {
            const vFloat earlier = dst_reg[0], maximum = sfpi::max(peak, earlier);
            dst_reg[0] = maximum;
            vFloat factor[] = {earlier - maximum};
            exponentials(factor, rounder);
            dst_reg[tile_vectors] = precise ? factor[0] : rounded_to_7_bits(factor[0]);
        }
    });
}

// Turns `tiles` of scores into weights, by the maxima in the last tile of Dest.
[[gnu::noinline]] inline void make_weights(uint32_t tile) {
    const vFloat rounder = rounding_term;
    const uint32_t maxima = (dest_tiles - 1 - tile) * tile_vectors;
    on_each_band([&] {
        const vFloat maximum = dst_reg[maxima];
        TW_UNROLL
        for (uint32_t left = 0; left <= quarter_at(2); left += quarter_at(2)) {
            vFloat x[] = {dst_reg[left], dst_reg[left + 1]};
            x[0] = x[0] - maximum, x[1] = x[1] - maximum;
            exponentials(x, rounder);
            dst_reg[left] = x[0], dst_reg[left + 1] = x[1];
        }
    });
}

// Multiplies the rows of the first `tiles` by what `factor(at)` makes of the band at `at` in the last tile of Dest.
template <typename Factor>
sfpi_inline void scale_rows(uint32_t tiles, Factor factor) {
    on_each_band([&] {
        const vFloat by = factor((dest_tiles - 1) * tile_vectors);
        TW_UNROLL
        for (uint32_t tile = 0; tile < dest_tiles - 1; ++tile) {
            if (tile == tiles) {
                break;
            }
            TW_UNROLL
            for (uint32_t left = 0; left <= quarter_at(2); left += quarter_at(2)) {
                const uint32_t at = tile * tile_vectors + left;
                vFloat a = dst_reg[at], b = dst_reg[at + 1];
                a = a * by, b = b * by;
                dst_reg[at] = rounded(a), dst_reg[at + 1] = rounded(b);
            }
        }
    });
}

[[gnu::noinline]] inline void rescale(uint32_t tiles) {
    scale_rows(tiles, [](uint32_t factors) { return vFloat(dst_reg[factors]); });
}

// The matrix unit leaves a row's whole sum in every column; the packer has added up each column by itself.
// A sum is about 1 at least, as the largest score's weight is, unless every key is closed: that query gets zeros.
[[gnu::noinline]] inline void normalise(uint32_t tiles) {
    scale_rows(tiles, [](uint32_t sums) {
        vFloat sum = dst_reg[sums];
        if constexpr (!precise) {
            const vFloat right = vFloat(dst_reg[sums + quarter_at(2)]) + dst_reg[sums + quarter_at(3)];
            sum = fold_sub_rows(sum + dst_reg[sums + quarter_at(1)] + right, [](vFloat a, vFloat b) { return a + b; });
        }
        sum = sfpi::max(sum, 0.5f);
        vFloat inverse = sfpi::approx_recip(sum);
        TW_UNROLL
        for (uint32_t step = 0; step < (precise ? 2 : 1); ++step) {
            inverse = inverse * (2.0f - sum * inverse);
        }
        return inverse;
    });
}

}  // namespace attention::softmax

#endif
