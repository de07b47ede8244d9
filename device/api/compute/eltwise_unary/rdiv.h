#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_ALIAS(rdiv_tile_init, RDIV, INIT, ANY);

template <RoundingMode rounding = RoundingMode::None, TW_FOR_DEST>
ALWI void rdiv_tile(uint32_t tile, uint32_t dividend, int vector_mode = VectorMode::RC) {
    [[maybe_unused]] constexpr tw_vector_op ops[] = {TW_VECTOR_RDIV, TW_VECTOR_RDIV_TRUNC, TW_VECTOR_RDIV_FLOOR};
    MATH(tw_device::vector_on_faces(ops[static_cast<int>(rounding)] | TW_FORM_PLAIN, tw_device::faces_of(vector_mode),
                                    tile, dividend));
}

}  // namespace ckernel
