// The older names of transpose_dest.h.
#pragma once

#include "api/compute/transpose_dest.h"

namespace ckernel {

template <bool is_32_bits = false>
ALWI void transpose_wh_dest_init_short() {
    transpose_dest_init<is_32_bits>();
}

template <bool is_32_bits = false>
ALWI void transpose_wh_dest(uint32_t dest) {
    transpose_dest<is_32_bits>(dest);
}

}  // namespace ckernel
