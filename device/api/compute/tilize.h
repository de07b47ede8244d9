// From 32 row-major rows to a row of tiles. These calls take and give back Dest by themselves.
#pragma once

#include "api/compute/common.h"

namespace tw_device {

// A fast form of one tile is the plain form.
constexpr uint32_t noted_width(uint32_t row_tiles, bool fast) { return fast && row_tiles != 1 ? 0 : row_tiles; }

TW_INLINE void init_tilize(uint32_t in_cb, [[maybe_unused]] uint32_t row_tiles, [[maybe_unused]] bool fast) {
    init_move(matrix_word(TW_MATRIX_TILIZE), in_cb);
    UNPACK(note<TW_NOTE_TILIZE_INIT>(noted_width(row_tiles, fast), row_tiles));
    PACK(note<TW_NOTE_PACKS_TILIZED>());
}

TW_INLINE void tilize(uint32_t in_cb, uint32_t row_tiles, uint32_t out_cb, uint32_t in_tile, uint32_t out_tile,
                      bool fast) {
    constexpr uint32_t word = matrix_word(TW_MATRIX_TILIZE);
    UNPACK(note<TW_NOTE_TILIZE>(noted_width(row_tiles, fast), row_tiles));
    for (uint32_t i = 0; i < row_tiles; ++i) {
        unpack(word | (fast && row_tiles > 1 ? TW_MATRIX_FAST : 0), in_cb, in_tile + i, TW_NO_CB, 0, row_tiles);
        acquire_dst();
        run_math(word, 0);
        pack_tile<true>(0, out_cb, out_tile + i);
        release_dst();
    }
}

}  // namespace tw_device

namespace ckernel {

template <bool = DST_ACCUM_MODE>
ALWI void tilize_init(uint32_t in_cb, uint32_t row_tiles, uint32_t, TW_CALL_LINE) {
    tw_device::init_tilize(in_cb, row_tiles, false);
}

template <bool = DST_ACCUM_MODE>
ALWI void tilize_block(uint32_t in_cb, uint32_t row_tiles, uint32_t out_cb, uint32_t in_tile = 0,
                       uint32_t out_tile = 0) {
    tw_device::tilize(in_cb, row_tiles, out_cb, in_tile, out_tile, false);
}

ALWI void tilize_uninit(uint32_t, uint32_t) {
    UNPACK(tw_device::note<TW_NOTE_TILIZE_UNINIT>(1));
    PACK(tw_device::note<TW_NOTE_PACKS_TILES>());
}

template <bool = DST_ACCUM_MODE>
ALWI void tilize_init_short_with_dt(uint32_t old_cb, uint32_t in_cb, uint32_t row_tiles, uint32_t out_cb) {
    reconfig_data_format_srca(old_cb, in_cb);
    tilize_init(in_cb, row_tiles, out_cb);
}

// The fast forms cut fp32 to bf16 even for a 32-bit Dest. A row of one tile is tilized the plain way.
template <bool = DST_ACCUM_MODE>
ALWI void fast_tilize_init(uint32_t in_cb, uint32_t row_tiles, uint32_t) {
    tw_device::init_tilize(in_cb, row_tiles, true);
    tw_device::set_packer(TW_PACK_FAST_TILIZE, row_tiles > 1);
}

template <bool = DST_ACCUM_MODE>
ALWI void fast_tilize_init_skip_remap(uint32_t in_cb, uint32_t row_tiles, uint32_t out_cb) {
    fast_tilize_init(in_cb, row_tiles, out_cb);
}

template <bool = DST_ACCUM_MODE>
ALWI void fast_tilize_init_with_dt(uint32_t in_cb, uint32_t row_tiles, uint32_t out_cb) {
    reconfig_data_format(in_cb, in_cb);
    fast_tilize_init(in_cb, row_tiles, out_cb);
}

template <bool = DST_ACCUM_MODE>
ALWI void fast_tilize_init_with_dt_skip_remap(uint32_t in_cb, uint32_t row_tiles, uint32_t out_cb) {
    fast_tilize_init_with_dt(in_cb, row_tiles, out_cb);
}

template <bool = DST_ACCUM_MODE>
ALWI void fast_tilize_block(uint32_t in_cb, uint32_t row_tiles, uint32_t out_cb, uint32_t in_tile = 0,
                            uint32_t out_tile = 0) {
    tw_device::tilize(in_cb, row_tiles, out_cb, in_tile, out_tile, true);
}

template <bool = DST_ACCUM_MODE>
ALWI void fast_tilize_uninit(uint32_t in_cb, uint32_t out_cb, uint32_t = 0) {
    tilize_uninit(in_cb, out_cb);
    UNPACK(tw_device::note<TW_NOTE_TILIZE_UNINIT>(0));
    tw_device::set_packer(TW_PACK_FAST_TILIZE, 0);
}

TW_REFUSED_FUNCTION(tilizeA_B_reduce_init)
TW_REFUSED_FUNCTION(unpack_tilizeA_B_block)
TW_REFUSED_FUNCTION(unpack_tilizeA_B_uninit)

}  // namespace ckernel

#include "compat/tilize.h"
