// The older names of transpose_dest.h.
#pragma once

#include "api/compute/transpose_dest.h"
#include "compat/dropped.h"

namespace ckernel {

template <bool is_32_bits = false>
TW_DROPPED_CALL(transpose_wh_dest_init_short, "0.81", "use transpose_dest_init()")
() {
    transpose_dest_init<is_32_bits>();
}

template <bool is_32_bits = false>
TW_DROPPED_CALL(transpose_wh_dest, "0.81", "use transpose_dest()")
(uint32_t dest) {
    transpose_dest<is_32_bits>(dest);
}

}  // namespace ckernel
