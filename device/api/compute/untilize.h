// The older way from tiles to row-major rows.
#pragma once

#include "api/compute/pack_untilize.h"

namespace ckernel {

template <bool = DST_ACCUM_MODE>
ALWI void untilize_init(uint32_t cb) {
    tw_device::init_move(tw_device::untilize_word, cb);
}

// Like pack_tile, it appends to what was packed since the last push.
template <uint32_t block_tiles = 1, bool = DST_ACCUM_MODE>
ALWI void untilize_block(uint32_t in_cb, uint32_t row_tiles, uint32_t out_cb) {
    uint32_t row = 0;
    PACK(LocalCBInterface& view = get_local_cb_interface(out_cb));
    PACK(row = view.fifo_wr_tile_ptr ? view.fifo_wr_tile_ptr / (row_tiles * view.fifo_page_size) : 0);
    for (uint32_t tile = 0; tile + block_tiles <= row_tiles; tile += block_tiles) {
        tw_device::untilize(in_cb, tile, block_tiles, out_cb, row, tile, row_tiles);
    }
    PACK(view.fifo_wr_tile_ptr += row_tiles * view.fifo_page_size);
}

// The next init sets all that this would restore.
ALWI void untilize_uninit(uint32_t) {}

}  // namespace ckernel
