// Turns scores into weights, a strip at a time.
#pragma once

#include "attention/units.h"

namespace attention {

// One row of one chunk.
struct Strip {
    uint32_t row;
    Keys keys;
    uint32_t first_score;
};

inline void make_precise_weights(const attention_shape& shape, Strip strip) {
    for (uint32_t key = 0; key < strip.keys.count; key += last_slot) {
        const uint32_t tiles = tw::least(strip.keys.count - key, last_slot);
        tile_regs_acquire();
        prepare_copies(scores);
        copy_tiles(scores, strip.first_score + key, 0, tiles);
        copy_tile(maxima, strip.row, last_slot);
        hand_to_packer();
        for (uint32_t i = 0; i < tiles; ++i) {
            TW_ON_PACKED_TILE(i, softmax::make_weights(i));
        }
        finish_vector_work();
        pack_tiles(weights, key, tiles);
        tile_regs_release();
    }
    cb_push_back(weights, shape.chunk_keys);
}

// The exponential gives a negative number where it underflows, which the packer makes zero. The packer also adds
// up the weights, each column by itself.
inline void make_approximate_weights(const attention_shape& shape, Strip strip, bool starts_sums) {
    tile_regs_acquire();
    unpack_from(scores, maxima);
    sub_bcast_cols_init(scores, maxima);
    for (uint32_t i = 0; i < strip.keys.count; ++i) {
        sub_tiles_bcast_cols(scores, maxima, strip.first_score + i, strip.row, i);
    }
    pack_relu_config(ReluConfig::zero());
    hand_to_packer();
    for (uint32_t i = 0; i < strip.keys.count; ++i) {
        exp_packthread_tile<true, false, InputClamping::None, 32>(i, VectorMode::None);
    }
    finish_vector_work();
    pack_tiles(weights, 0, strip.keys.count);
    cb_push_back(weights, shape.chunk_keys);
    const uint32_t sum = strip.row * row_sums(shape) + shape.value_depth.tiles;
    for (uint32_t i = 0; i < strip.keys.count; ++i) {
        if (i == starts_sums) {
            pack_reconfig_l1_acc(true);
        }
        pack_tile<true>(i, sums, sum);
    }
    tile_regs_release();
    pack_relu_config(ReluConfig::none());
}

inline void make_weights(const attention_shape& shape, Strip strip, Keys block) {
    cb_reserve_back(weights, shape.chunk_keys);
    pack_reconfig_l1_acc(false);
    if constexpr (precise) {
        make_precise_weights(shape, strip);
    } else {
        make_approximate_weights(shape, strip, strip.keys.first == block.first);
    }
}

}  // namespace attention
