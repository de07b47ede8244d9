// From Dest to a CB.
#pragma once

#include "tw_device/compute/matrix.h"

namespace ckernel {

// Unless `at_index`, tiles follow each other from the last push, whatever `index` says.
template <bool at_index = false, bool = DST_ACCUM_MODE>
ALWI void pack_tile(uint32_t dest, uint32_t cb, uint32_t index = 0) {
#ifdef TRISC_PACK
    TW_CALL(PACK, dest, cb, at_index ? index : TW_NEXT_TILE);
#endif
}

template <bool = DST_ACCUM_MODE>
ALWI void pack_block(uint32_t dest, uint32_t cb, uint32_t tiles) {
    for (uint32_t i = 0; i < tiles; ++i) {
        pack_tile(dest + i, cb);
    }
}

ALWI void pack_reconfig_l1_acc(uint32_t adds) { tw_device::set_packer(TW_PACK_ACCUMULATE, adds != 0); }

ALWI void pack_relu_config(ReluConfig config) {
    tw_device::set_packer(TW_PACK_RELU, config.get_threshold() << 16 | config.get_mode());
}

// Each pack says for itself how it lays its tile out, so only the checker has a layout to restore.
ALWI void pack_init(uint32_t) { PACK(tw_device::note<TW_NOTE_PACKS_TILES>()); }

// Later chips need a pack between a reserve and its push.
ALWI void dummy_pack(uint32_t) {}

}  // namespace ckernel

#include "compat/pack.h"
