// What the vendor has dropped from api/compute/pack.h, which includes this at its end.
#pragma once

#include "compat/dropped.h"

namespace ckernel {

TW_DROPPED_CALL(pack_tile_block, "0.81", "use pack_block()")(uint32_t dest, uint32_t cb, uint32_t tiles) {
    pack_block(dest, cb, tiles);
}

TW_DROPPED_AND_REFUSED(pack_rows_init, "0.80", "use pack_rows_to_addr() or pack_untilize_dest()")
TW_DROPPED_AND_REFUSED(pack_rows, "0.80", "use pack_rows_to_addr() or pack_untilize_dest()")
TW_DROPPED_AND_REFUSED(pack_rows_uninit, "0.80", "use pack_rows_to_addr() or pack_untilize_dest()")

}  // namespace ckernel
