// Where a tile of a 32-bit Dest lies in the vector unit's lanes, and the moves among them. For the math thread.
//
// A tile is 8 bands of 4 rows, and a band is 4 vectors, its "quarters": the even and the odd columns of the left face,
// then of the right. A vector's 32 lanes are 4 sub-rows of 8. Indices count from the tile that on_tile selects.
#pragma once

// Runs a statement on the math thread alone, with dst_reg[0] at the start of a Dest tile.
#define TW_ON_TILE(tile, ...) MATH((::tw::lanes::on_tile(tile, [&] { __VA_ARGS__; })))

// A kernel whose pack thread drives the vector unit too asks for that; the others are spared its time to compile.
#if defined(TRISC_MATH) || (defined(TRISC_PACK) && defined(TW_LANES_ON_PACK_THREAD))

#include <cstdint>

#include "llk_math_eltwise_unary_sfpu_macros.h"
#include "sfpi.h"

// Unrolled, a vector's index is part of the instruction; otherwise the processor computes it each time.
#define TW_UNROLL _Pragma("GCC unroll 8")

namespace tw::lanes {

using sfpi::dst_reg;
using sfpi::vFloat;
using sfpi::vInt;

#ifdef TRISC_PACK
constexpr bool on_pack_thread = true;
#else
constexpr bool on_pack_thread = false;
#endif

constexpr uint32_t tile_vectors = 32, bands = 8, band_rows = 4, quarters = 4;

constexpr uint32_t band_at(uint32_t band) { return band / 4 * 16 + band % 4 * 2; }
constexpr uint32_t quarter_at(uint32_t quarter) { return quarter / 2 * 8 + quarter % 2; }

// Runs `step` with dst_reg[0] at the start of a Dest tile.
template <typename Step>
inline void on_tile(uint32_t tile, Step step) {
    _llk_math_eltwise_sfpu_start_(tile);
    step();
    _llk_math_eltwise_sfpu_done_();
}

sfpi_inline void skip_face() {
    dst_reg += 3;  // the most that one instruction can
    dst_reg += 3;
    dst_reg += 2;
}

// Runs `step(face)` with dst_reg[0] at the start of the left face and then of the right, so that one copy of its code
// serves both.
template <typename Step>
sfpi_inline void on_left_and_right(Step step) {
#pragma GCC unroll 1
    for (uint32_t face = 0; face <= quarter_at(2); face += quarter_at(2)) {
        step(face);
        skip_face();
    }
    ckernel::math::clear_dst_reg_addr();
}

// Runs `step` with dst_reg[0] at the start of each band, so that one copy of its code serves all.
template <typename Step>
sfpi_inline void on_each_band(Step step) {
#pragma GCC unroll 1
    for (uint32_t band = 0; band < bands; ++band) {
        step();
        dst_reg += 2;
        if (band == bands / 2 - 1) {
            skip_face();
        }
    }
    ckernel::math::clear_dst_reg_addr();
}

template <bool faces>
constexpr uint32_t part_bands = faces ? bands / 2 : bands;

// Runs `step(across, down)` at the start of each face, or else of the left and the right half. That start is their sum.
template <bool faces, typename Step>
sfpi_inline void on_parts(Step step) {
    if constexpr (faces) {
#pragma GCC unroll 1
        for (uint32_t face = 0; face < tile_vectors; face += quarter_at(2)) {
            step(face & quarter_at(2), face & band_at(bands / 2));
            skip_face();
        }
        ckernel::math::clear_dst_reg_addr();
    } else {
        on_left_and_right([&](uint32_t across) __attribute__((always_inline)) { step(across, 0); });
    }
}

sfpi_inline vFloat from_bits(uint32_t bits) { return __builtin_bit_cast(float, bits); }

// Exact below 2^24, and many times as fast as the soft-float conversion.
inline uint32_t float_bits_of(uint32_t count) {
    if (count == 0) {
        return 0;
    }
    const uint32_t top = 31 - __builtin_clz(count);
    return ((126 + top) << 23) + (count << (23 - top));
}

sfpi_inline vInt sub_row() { return sfpi::as<vInt>(sfpi::as<sfpi::vUInt>(vInt(sfpi::vConstTileId)) >> 4); }

// For each sub-row, its eight lanes combined by `fold`, in all of them.
template <typename Fold>
sfpi_inline vFloat fold_sub_rows(vFloat values, Fold fold) {
    TW_UNROLL
    for (uint32_t distance = 1; distance < 8; distance *= 2) {
        vFloat turned = values;
        TW_UNROLL
        for (uint32_t step = 0; step < distance; ++step) {
            turned = sfpi::subvec_shflror1(turned);
        }
        values = fold(values, turned);
    }
    return values;
}

sfpi_inline vFloat sub_row_maximum(vFloat values) {
    return fold_sub_rows(
        values, [](vFloat a, vFloat b) __attribute__((always_inline)) { return sfpi::max(a, b); });
}

sfpi_inline vFloat sub_row_sum(vFloat values) {
    return fold_sub_rows(
        values, [](vFloat a, vFloat b) __attribute__((always_inline)) { return a + b; });
}

// Stores four vectors in which sub-row j of the ith is sub-row i of the jth. The transposition moves all eight of the
// unit's registers, so no other vector may be live across it.
template <typename Place>
sfpi_inline void store_transposed(vFloat a, vFloat b, vFloat c, vFloat d, Place place) {
    sfpi::subvec_transp(a, b, c, d);
    dst_reg[place(0)] = a;
    dst_reg[place(1)] = b;
    dst_reg[place(2)] = c;
    dst_reg[place(3)] = d;
}

// Copies the first row of the band at `at` to the other three.
inline void replicate_row(uint32_t at) {
    vFloat row = dst_reg[at], b = dst_reg[at + quarter_at(1)];
    vFloat c = dst_reg[at + quarter_at(2)], d = dst_reg[at + quarter_at(3)];
    sfpi::subvec_transp(row, b, c, d);
    store_transposed(row, row, row, row, [at](uint32_t quarter) { return at + quarter_at(quarter); });
}

// In the tile at `tile_at`, sets the rows from `rows` on to `value(quarter)`, whatever they held.
template <typename Value>
inline void fill_rows(uint32_t tile_at, uint32_t rows, Value value) {
    const uint32_t edge = rows / band_rows;
    for (uint32_t quarter = 0; quarter < quarters; ++quarter) {
        const uint32_t at = tile_at + quarter_at(quarter);
        const vFloat filler = value(quarter);
        v_if(sub_row() >= static_cast<int>(rows % band_rows)) { dst_reg[at + band_at(edge)] = filler; }
        v_endif;
        for (uint32_t band = edge + 1; band < bands; ++band) {
            dst_reg[at + band_at(band)] = filler;
        }
    }
}

// Keeps the top left `rows` x `columns`.
[[gnu::noinline]] inline void zero_padding(uint32_t rows, uint32_t columns) {
    if (rows < 32) {
        fill_rows(0, rows, [](uint32_t) { return vFloat(0.0f); });
    }
    for (uint32_t quarter = columns < 16 ? 0 : 2; quarter < quarters && columns < 32; ++quarter) {
        const int first_column = static_cast<int>(quarter / 2 * 16 + quarter % 2);
        const vInt column = vInt(sfpi::vConstTileId) & 15;
        v_if(column >= static_cast<int>(columns) - first_column) {
            TW_UNROLL
            for (uint32_t band = 0; band < bands; ++band) {
                dst_reg[quarter_at(quarter) + band_at(band)] = 0.0f;
            }
        }
        v_endif;
    }
}

}  // namespace tw::lanes

#endif
