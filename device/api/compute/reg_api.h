// Math and pack take turns with each half of Dest.
#pragma once

#include "api/compute/common_globals.h"
#include "hostdevcommon/kernel_structs.h"

namespace ckernel {

ALWI void tile_regs_acquire() { MATH(TW_CALL(DEST_ACQUIRE)); }
ALWI void tile_regs_wait() { PACK(TW_CALL(DEST_WAIT)); }

template <bool = DST_ACCUM_MODE>
ALWI void tile_regs_commit() {
    MATH(TW_CALL(DEST_COMMIT));
}

template <bool = DST_ACCUM_MODE>
ALWI void tile_regs_release() {
    PACK(TW_CALL(DEST_RELEASE));
}

ALWI void acquire_dst() {
    tile_regs_acquire();
    tile_regs_wait();
}

template <bool = DST_ACCUM_MODE>
ALWI void release_dst() {
    tile_regs_commit();
    tile_regs_release();
}

}  // namespace ckernel

#include "compat/reg_api.h"
