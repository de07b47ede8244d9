// From a row of tiles to row-major rows, in one call however wide the row.
#pragma once

#include "api/compute/pack_untilize.h"

namespace ckernel {

template <uint32_t row_tiles, bool = DST_ACCUM_MODE>
ALWI void fast_untilize_init(uint32_t in_cb, uint32_t out_cb) {
    pack_untilize_init<row_tiles == 1, row_tiles>(in_cb, out_cb);  // a block of no tiles stands for the fast form
}

template <uint32_t row_tiles, bool = DST_ACCUM_MODE>
ALWI void fast_untilize_init_skip_remap(uint32_t in_cb, uint32_t out_cb) {
    fast_untilize_init<row_tiles>(in_cb, out_cb);
}

template <uint32_t row_tiles, bool = DST_ACCUM_MODE>
ALWI void fast_untilize_block(uint32_t in_cb, uint32_t out_cb, uint32_t in_tile = 0, uint32_t out_tile = 0) {
    constexpr uint32_t most = 4;
    TW_REFUSE_IF(out_tile % row_tiles != 0, "fast_untilize_block into the middle of a row");
    PACK(tw_device::note<TW_NOTE_UNTILIZE>(row_tiles == 1, row_tiles));
    for (uint32_t done = 0; done < row_tiles; done += most) {
        const uint32_t tiles = row_tiles - done < most ? row_tiles - done : most;
        tw_device::untilize(in_cb, in_tile + done, tiles, out_cb, out_tile / row_tiles, done, row_tiles);
    }
}

template <uint32_t row_tiles, bool = DST_ACCUM_MODE>
ALWI void fast_untilize_uninit(uint32_t out_cb) {
    pack_untilize_uninit(out_cb);
}

}  // namespace ckernel
