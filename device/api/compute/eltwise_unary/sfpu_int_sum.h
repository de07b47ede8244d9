// The first steps of summing a tile of integers. The kernel finishes the sum outside Dest.
#pragma once

#include "tw_device/vector/tile_ops.h"

#ifdef TRISC_MATH
#include "tw_device/vector/sfpu_calls.h"

namespace tw_device {

// In each face of the mode, each of the `targets` gains the vectors at the `distances` from it.
template <int target_count, int distance_count>
void fold_vectors(uint32_t tile, int vector_mode, const int (&targets)[target_count],
                  const int (&distances)[distance_count]) {
    run_on_faces(tile, vector_mode, [&] {
        for (const int target : targets) {
            sfpi::vInt total = sfpi::dst_reg[target];
            for (const int distance : distances) {
                total += sfpi::vInt(sfpi::dst_reg[target + distance]);
            }
            sfpi::dst_reg[target] = total;
        }
    });
}

}  // namespace tw_device
#endif

namespace ckernel {

TW_VECTOR_ALIAS(sfpu_sum_int_init, ADD_INT, INIT, ANY);

// Rows 0 to 3 each get the sum of every fourth row.
ALWI void sfpu_sum_int_col([[maybe_unused]] uint32_t tile) {
    MATH(tw_device::fold_vectors(tile, VectorMode::R, {0, 1}, {2, 4, 6, 16, 18, 20, 22}));
}

// The even columns up to 14 each gain the next column, and those two of the right half.
ALWI void sfpu_sum_int_row([[maybe_unused]] uint32_t tile) {
    MATH(tw_device::fold_vectors(tile, VectorMode::C, {0, 2, 4, 6}, {1, 8, 9}));
}

// As on the card, it adds the next tile whatever the other arguments are.
ALWI void sfpu_add_int([[maybe_unused]] uint32_t tile, uint32_t = 2, int32_t = 8) {
    MATH(tw_device::vector_binary(TW_VECTOR_ADD_INT, tile, tile + 1, tile));
}

}  // namespace ckernel
