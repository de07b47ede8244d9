// From a CB to Dest, unchanged.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <bool = DST_ACCUM_MODE>
ALWI void copy_init(uint32_t cb, uint32_t turns_faces = 0, uint32_t turns_within_faces = 0, TW_CALL_LINE) {
    TW_REFUSE_IF(turns_faces && !turns_within_faces, "a copy that transposes the faces but not within them");
    const uint32_t turn = TW_MATRIX_TRANSPOSE_A | (turns_faces ? 0 : TW_MATRIX_FACES_STAY);
    tw_device::init_move(tw_device::copy_word | (turns_within_faces ? turn : 0), cb);
}

template <bool = DST_ACCUM_MODE>
ALWI void copy_tile(uint32_t cb, uint32_t tile, uint32_t dest) {
    tw_device::run_unary(tw_device::copy_word, cb, tile, dest);
}

template <bool = DST_ACCUM_MODE>
ALWI void copy_block(uint32_t cb, uint32_t tile, uint32_t dest, uint32_t tiles) {
    for (uint32_t i = 0; i < tiles; ++i) {
        copy_tile(cb, tile + i, dest + i);
    }
}

template <bool = DST_ACCUM_MODE>
ALWI void copy_tile_init(uint32_t cb = 0, TW_CALL_LINE) {
    copy_init(cb);
}

template <bool = DST_ACCUM_MODE>
ALWI void copy_tile_to_dst_init_short(uint32_t cb = 0, uint32_t turns_faces = 0, uint32_t turns_within_faces = 0,
                                      TW_CALL_LINE) {
    copy_init(cb, turns_faces, turns_within_faces);
}

template <bool = DST_ACCUM_MODE>
ALWI void copy_tile_to_dst_init_short_with_dt(uint32_t old_cb, uint32_t cb, uint32_t turns_faces = 0) {
    reconfig_data_format_srca(old_cb, cb);
    copy_init(cb, turns_faces);
}

// Later chips need an unpack between a wait and its pop.
ALWI void dummy_unpack(uint32_t) {}

}  // namespace ckernel

#include "compat/tile_move_copy.h"
