#pragma once

#include "tw_device/vector/divisor.h"
#include "tw_device/vector/tile_ops.h"

namespace ckernel {

ALWI void remainder_tile_init([[maybe_unused]] uint32_t divisor, uint32_t /* reciprocal */) {
    MATH(tw_device::divisor_init(TW_VECTOR_REMAINDER_SCALAR, divisor));
}

// Older releases repeat the init's arguments, and ignore them.
TW_HEAD_PLAIN ALWI void remainder_tile(uint32_t tile, uint32_t = 0, uint32_t = 0) {
    MATH(tw_device::vector_unary(TW_VECTOR_REMAINDER_SCALAR | TW_FORM_PLAIN, tile, tw_device::held_divisor));
}

TW_VECTOR_OP(remainder_tile_uint32, REMAINDER_SCALAR_INT, UNARY_1, UINT32);

}  // namespace ckernel
