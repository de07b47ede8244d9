// From 32 row-major rows to a row of tiles. These calls take and give back Dest by themselves.
#pragma once

#include "api/compute/common.h"

namespace tw_device {

TW_INLINE void tilize_row(uint32_t unpack_switches, uint32_t in_cb, uint32_t row_tiles, uint32_t out_cb,
                          uint32_t in_tile, uint32_t out_tile) {
    constexpr uint32_t word = matrix_word(TW_MATRIX_TILIZE);
    for (uint32_t i = 0; i < row_tiles; ++i) {
        unpack(word | unpack_switches, in_cb, in_tile + i, TW_NO_CB, 0, row_tiles);
        ckernel::acquire_dst();
        run_math(word, 0);
        ckernel::pack_tile<true>(0, out_cb, out_tile + i);
        ckernel::release_dst();
    }
}

}  // namespace tw_device

namespace ckernel {

template <bool = DST_ACCUM_MODE>
ALWI void tilize_init(uint32_t, uint32_t, uint32_t, TW_CALL_LINE) {
    tw_device::init_matrix(tw_device::matrix_word(TW_MATRIX_TILIZE));
    PACK(tw_device::note<TW_NOTE_PACKS_TILIZED>());
}

template <bool = DST_ACCUM_MODE>
ALWI void tilize_block(uint32_t in_cb, uint32_t row_tiles, uint32_t out_cb, uint32_t in_tile = 0,
                       uint32_t out_tile = 0) {
    tw_device::tilize_row(0, in_cb, row_tiles, out_cb, in_tile, out_tile);
}

ALWI void tilize_uninit(uint32_t, uint32_t) { PACK(tw_device::note<TW_NOTE_PACKS_TILES>()); }

template <bool = DST_ACCUM_MODE>
ALWI void tilize_init_short_with_dt(uint32_t old_cb, uint32_t in_cb, uint32_t row_tiles, uint32_t out_cb) {
    reconfig_data_format_srca(old_cb, in_cb);
    tilize_init(in_cb, row_tiles, out_cb);
}

// The fast forms cut fp32 to bf16 even for a 32-bit Dest. A row of one tile is tilized the plain way.
template <bool = DST_ACCUM_MODE>
ALWI void fast_tilize_init(uint32_t in_cb, uint32_t row_tiles, uint32_t out_cb) {
    tilize_init(in_cb, row_tiles, out_cb);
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
    tw_device::tilize_row(row_tiles > 1 ? TW_MATRIX_FAST : 0, in_cb, row_tiles, out_cb, in_tile, out_tile);
}

template <bool = DST_ACCUM_MODE>
ALWI void fast_tilize_uninit(uint32_t in_cb, uint32_t out_cb, uint32_t = 0) {
    tilize_uninit(in_cb, out_cb);
    tw_device::set_packer(TW_PACK_FAST_TILIZE, 0);
}

TW_REFUSED_FUNCTION(tilizeA_B_reduce_init)
TW_REFUSED_FUNCTION(unpack_tilizeA_B_block)
TW_REFUSED_FUNCTION(unpack_tilizeA_B_uninit)

}  // namespace ckernel

#include "compat/tilize.h"
