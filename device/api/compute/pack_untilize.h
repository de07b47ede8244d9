// From tiles to row-major rows. A block is `block_tiles` wide, and is one of several that make a row of `row_tiles`.
#pragma once

#include "api/compute/common.h"

namespace tw_device {

constexpr uint32_t untilize_word = matrix_word(TW_MATRIX_UNTILIZE);

// Takes tiles through Dest, and packs them from `column` on in one row of tiles.
TW_INLINE void untilize(uint32_t in_cb, uint32_t in_tile, uint32_t tiles, uint32_t out_cb, uint32_t row,
                        uint32_t column, uint32_t row_tiles) {
    acquire_dst();
    for (uint32_t i = 0; i < tiles; ++i) {
        run_unary(untilize_word, in_cb, in_tile + i, i);
        PACK(TW_CALL(PACK_ROWS, i, out_cb, row, column + i, row_tiles));
    }
    release_dst();
}

}  // namespace tw_device

namespace ckernel {

template <uint32_t block_tiles = 8, uint32_t row_tiles = block_tiles, bool narrow = false, uint32_t = TILE_C_DIM,
          bool dense = false, bool = true, bool = DST_ACCUM_MODE>
ALWI void pack_untilize_dest_init(uint32_t out_cb, uint32_t face_rows = 16, uint32_t faces = 4) {
    TW_REFUSE_IF(narrow || dense || face_rows != 16 || faces != 4, "untilizing part of a tile");
    pack_reconfig_data_format(out_cb);
    PACK(tw_device::note<TW_NOTE_PACKS_ROWS>());
    PACK(tw_device::note<TW_NOTE_UNTILIZE_INIT>(block_tiles, row_tiles));
}

template <uint32_t block_tiles = 8, uint32_t row_tiles = block_tiles, bool = DST_ACCUM_MODE>
ALWI void pack_untilize_init(uint32_t in_cb, uint32_t out_cb) {
    tw_device::init_move(tw_device::untilize_word, in_cb);
    pack_untilize_dest_init<block_tiles, row_tiles>(out_cb);
}

template <uint32_t block_tiles = 8, uint32_t row_tiles = block_tiles, bool = DST_ACCUM_MODE>
ALWI void pack_untilize_init_skip_remap(uint32_t in_cb, uint32_t out_cb) {
    pack_untilize_init<block_tiles, row_tiles>(in_cb, out_cb);
}

// As on the card, every one of `rows` reads the front tiles and writes the first row.
template <uint32_t block_tiles = 8, uint32_t row_tiles = block_tiles, bool = DST_ACCUM_MODE>
ALWI void pack_untilize_block(uint32_t in_cb, uint32_t rows, uint32_t out_cb, uint32_t block = 0) {
    PACK(tw_device::note<TW_NOTE_UNTILIZE>(block_tiles, row_tiles));
    for (uint32_t row = 0; row < rows; ++row) {
        tw_device::untilize(in_cb, 0, block_tiles, out_cb, 0, block * block_tiles, row_tiles);
    }
}

template <uint32_t block_tiles = 8, uint32_t row_tiles = block_tiles, bool diagonal = false, bool narrow = false,
          uint32_t = TILE_C_DIM, uint32_t first_dest = 0, bool dense = false>
ALWI void pack_untilize_dest(uint32_t out_cb, uint32_t rows = 1, uint32_t block = 0, uint32_t dest_offset = 0) {
    TW_REFUSE_IF(diagonal || narrow || dense, "untilizing part of a tile");
    PACK(tw_device::note<TW_NOTE_UNTILIZE>(block_tiles, row_tiles));
    for (uint32_t row = 0; row < rows; ++row) {
        for (uint32_t i = 0; i < block_tiles; ++i) {
            PACK(TW_CALL(PACK_ROWS, first_dest + dest_offset + row * block_tiles + i, out_cb, row,
                         block * block_tiles + i, row_tiles));
        }
    }
}

// The older form, which is told the tile's shape.
template <uint32_t block_tiles = 8, uint32_t row_tiles = block_tiles, auto... switches>
ALWI void pack_untilize_dest(uint32_t out_cb, uint32_t rows, uint32_t block, uint32_t face_rows, uint32_t faces,
                             uint32_t dest_offset = 0) {
    TW_REFUSE_IF(face_rows != 16 || faces != 4, "untilizing part of a tile");
    pack_untilize_dest<block_tiles, row_tiles, switches...>(out_cb, rows, block, dest_offset);
}

template <bool = DST_ACCUM_MODE>
ALWI void pack_untilize_uninit(uint32_t out_cb) {
    pack_reconfig_data_format(out_cb);
    PACK(tw_device::note<TW_NOTE_PACKS_TILES>());
}

}  // namespace ckernel
