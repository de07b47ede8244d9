// Transposes a tile that is already in Dest.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <bool = false, bool turns_faces = true>
ALWI void transpose_dest_init(uint32_t = 0) {
    tw_device::init_math(tw_device::matrix_word(TW_MATRIX_TRANSPOSE_DEST));
}

template <bool is_32_bits = false, bool turns_faces = true>
ALWI void transpose_dest(uint32_t dest) {
    TW_REFUSE_IF(!turns_faces, "transpose_dest within faces only");
    TW_REFUSE_IF(is_32_bits && !DST_ACCUM_MODE, "a 32-bit transpose_dest of a 16-bit Dest");
    TW_REFUSE_IF(!is_32_bits && DST_ACCUM_MODE, "a 16-bit transpose_dest of a 32-bit Dest");
    tw_device::run_math(tw_device::matrix_word(TW_MATRIX_TRANSPOSE_DEST), dest);
}

}  // namespace ckernel
