// What the vendor has dropped from api/compute/tile_move_copy.h, which includes this at its end.
#pragma once

#include "compat/dropped.h"

namespace ckernel {

TW_DROPPED_CALL(copy_block_matmul_partials, "0.81", "use copy_block()")
(uint32_t cb, uint32_t tile, uint32_t dest, uint32_t tiles) { copy_block(cb, tile, dest, tiles); }

}  // namespace ckernel
