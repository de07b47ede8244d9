// What the vendor has dropped from api/compute/reg_api.h, which includes this at its end.
#pragma once

#include "compat/dropped.h"

namespace ckernel {

TW_DROPPED("acquire_dst with a mode", "0.60 or earlier", "use tile_regs_acquire() and tile_regs_commit()")
ALWI void acquire_dst(tt::DstMode) { acquire_dst(); }

TW_DROPPED("release_dst with a mode", "0.60 or earlier", "use tile_regs_wait() and tile_regs_release()")
ALWI void release_dst(tt::DstMode) { release_dst(); }

}  // namespace ckernel
