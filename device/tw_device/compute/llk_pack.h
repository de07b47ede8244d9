// The pack thread's calls, under the names of the vendor's low-level kernels.
#pragma once

#include "api/compute/cb_api.h"
#include "api/compute/pack.h"
#include "api/compute/reconfig_data_format.h"
#include "api/compute/reg_api.h"

template <auto...>
ALWI void llk_pack_hw_configure(uint32_t cb) {
    PACK(TW_CALL(PACK_FORMAT, cb, 1));
}

// A mode is a PackMode, or in older releases a switch for untilizing. Each has the plain layout as zero.
template <auto mode = false, auto...>
ALWI void llk_pack_init(uint32_t = 16, uint32_t tiles = 1) {
    TW_REFUSE_IF(tiles != 1, "llk_pack_init for several tiles in each pack");
    TW_REFUSE_IF(static_cast<bool>(mode), "llk_pack_init for a tilize or an untilize");
    tw_device::note<TW_NOTE_PACKS_TILES>();
}

// llk_pack_hw_configure has already returned the packer to Dest's first half.
template <auto...>
ALWI void llk_pack_dest_init(uint32_t = 16) {}

template <bool, bool at_index = false, auto mode = false>
ALWI void llk_pack(uint32_t dest, uint32_t cb, uint32_t index = 0) {
    TW_REFUSE_IF(static_cast<bool>(mode), "llk_pack for a tilize or an untilize");
    pack_tile<at_index>(dest, cb, index);
}

template <auto..., typename... Cbs>
ALWI void llk_pack_reconfig_data_format(Cbs... cbs) {
    pack_reconfig_data_format(cbs...);
}

ALWI void llk_pack_reconfig_l1_acc(uint32_t adds) { pack_reconfig_l1_acc(adds); }
ALWI void llk_pack_relu_config(ReluConfig config) { pack_relu_config(config); }

template <ReduceDim dimension, PackMode = PackMode::Default>
ALWI void llk_pack_reduce_mask_config(uint32_t = 0) {
    tw_device::set_packer(TW_PACK_REDUCE_MASK, tw_device::axis_of(dimension));
}

// The older order of the template arguments.
template <bool, ReduceDim dimension>
ALWI void llk_pack_reduce_mask_config() {
    tw_device::set_packer(TW_PACK_REDUCE_MASK, tw_device::axis_of(dimension));
}

ALWI void llk_pack_reduce_mask_clear() { tw_device::set_packer(TW_PACK_REDUCE_MASK, TW_AXIS_NONE); }
ALWI void llk_packer_wait_for_math_done() { tile_regs_wait(); }

template <auto...>
ALWI void llk_pack_dest_section_done() {
    tile_regs_release();
}

template <auto...>
ALWI void llk_wait_for_free_tiles(uint32_t cb, uint32_t tiles) {
    cb_reserve_back(cb, tiles);
}

template <auto...>
ALWI void llk_push_tiles(uint32_t cb, uint32_t tiles) {
    cb_push_back(cb, tiles);
}

constexpr uint32_t get_output_id(uint32_t cb) { return cb; }
