// fmod_tile and remainder_tile divide by a constant that either one's init leaves in the vector unit.
#pragma once

#include "tw_device/vector/tile_ops.h"

namespace tw_device {

inline uint32_t held_divisor;

TW_INLINE void divisor_init(tw_vector_op op, uint32_t divisor) {
    held_divisor = divisor;
    vector_init(op);
}

}  // namespace tw_device
