// For the parts of the compute API that are written in SFPI: a tile's rows as vectors, each with a lane for a column.
#pragma once

#include "tw_device/vector/sfpu_calls.h"

namespace tw_device {

constexpr int vectors_in_a_tile = 32, rows_in_a_band = 4;

inline sfpi::vFloat from_bits(uint32_t pattern) { return __builtin_bit_cast(float, pattern); }

// Four rows of a tile. Dest holds them as the even and the odd columns of two faces.
struct Band {
    static constexpr int parts[rows_in_a_band] = {0, 1, 8, 9};

    static constexpr int first_vector(int tile, int band) {
        return tile * vectors_in_a_tile + band / 4 * 16 + band % 4 * 2;
    }

    static Band load(int tile, int band) {
        Band loaded;
        for (int i = 0; i < rows_in_a_band; ++i) {
            loaded.rows[i] = sfpi::dst_reg[first_vector(tile, band) + parts[i]];
        }
        loaded.transpose();
        return loaded;
    }

    void store(int tile, int band) {
        transpose();
        for (int i = 0; i < rows_in_a_band; ++i) {
            sfpi::dst_reg[first_vector(tile, band) + parts[i]] = rows[i];
        }
    }

    void transpose() { sfpi::subvec_transp(rows[0], rows[1], rows[2], rows[3]); }

    sfpi::vFloat rows[rows_in_a_band] = {sfpi::vConst0, sfpi::vConst0, sfpi::vConst0, sfpi::vConst0};
};

// Runs `work` with dst_reg counting from the start of the tile.
TW_INLINE void at_tile(uint32_t tile, auto&& work) {
    _llk_math_eltwise_sfpu_start_(tile);
    work();
    _llk_math_eltwise_sfpu_done_();
}

// Calls visit(row's number, row) from the top down.
inline void for_rows(uint32_t tile, uint32_t first, uint32_t count, auto&& visit) {
    at_tile(tile, [&] {
        Band band;
        for (uint32_t row = first; row < first + count; ++row) {
            if (row == first || row % rows_in_a_band == 0) {
                band = Band::load(0, row / rows_in_a_band);
            }
            visit(row, band.rows[row % rows_in_a_band]);
        }
    });
}

}  // namespace tw_device
