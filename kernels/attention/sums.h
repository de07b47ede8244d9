// The second phase of a block: weights from its scores, their sums with the values, and the rows that are then whole.
//
// The packer adds up a block's sums in L1, and then adds the rescaled sums of the earlier blocks. Two short runs of
// additions lose less than one long one.
#pragma once

#include "attention/units.h"

namespace attention {

// One row of one chunk.
struct Strip {
    uint32_t row;
    Keys keys;
};

inline uint32_t row_sums(const attention_shape& shape) { return shape.value_depth.tiles + 1; }

inline void make_precise_weights(Strip strip) {
    for (uint32_t key = 0; key < strip.keys.count; key += last_slot) {
        const uint32_t tiles = tw::least(strip.keys.count - key, last_slot);
        tile_regs_acquire();
        prepare_copies(scores);
        copy_tiles(scores, key, 0, tiles);
        copy_tile(maxima, strip.row, last_slot);
        hand_to_packer();
        for (uint32_t i = 0; i < tiles; ++i) {
            TW_ON_PACKED_TILE(i, softmax::make_weights(i));
        }
        finish_vector_work();
        pack_tiles(weights, key, tiles);
        tile_regs_release();
    }
}

// The exponential gives a negative number where it underflows, which the packer makes zero.
inline void make_approximate_weights(const attention_shape& shape, Strip strip, bool starts_sums) {
    tile_regs_acquire();
    unpack_from(scores, maxima);
    sub_bcast_cols_init(scores, maxima);
    for (uint32_t i = 0; i < strip.keys.count; ++i) {
        sub_tiles_bcast_cols(scores, maxima, i, strip.row, i);
    }
    hand_to_packer();
    pack_relu_config(ReluConfig::zero());
    for (uint32_t i = 0; i < strip.keys.count; ++i) {
        exp_packthread_tile<true, false, InputClamping::None, 32>(i, VectorMode::None);
    }
    finish_vector_work();
    pack_tiles(weights, 0, strip.keys.count);
    const uint32_t sum = strip.row * row_sums(shape) + shape.value_depth.tiles;
    for (uint32_t i = 0; i < strip.keys.count; ++i) {
        if (i == starts_sums) {
            pack_reconfig_l1_acc(true);
        }
        pack_tile<true>(i, sums, sum);
    }
    pack_relu_config(ReluConfig::none());
    tile_regs_release();
}

inline void make_weights(const attention_shape& shape, Strip strip, Keys block) {
    cb_wait_front(scores, shape.chunk_keys);
    cb_reserve_back(weights, shape.chunk_keys);
    pack_reconfig_l1_acc(false);
    if constexpr (precise) {
        make_precise_weights(strip);
    } else {
        make_approximate_weights(shape, strip, strip.keys.first == block.first);
    }
    cb_pop_front(scores, shape.chunk_keys);
    cb_push_back(weights, shape.chunk_keys);
}

// A precise sum of weights is of those that the matrix unit has cut, so that the cut leaves no bias.
inline void weigh_values(const attention_shape& shape, Strip strip, Keys block) {
    const uint32_t depth = shape.value_depth.tiles, columns = depth + precise;
    cb_wait_front(weights, shape.chunk_keys);
    pack_reconfig_l1_acc(strip.keys.first != block.first);
    for (uint32_t column = 0; column < columns; column += dest_tiles) {
        const uint32_t tiles = tw::least(columns - column, dest_tiles), of_values = tw::least(depth - column, tiles);
        tile_regs_acquire();
        if (of_values > 0) {
            unpack_from(values, weights);
            matmul_block_init(weights, values, false, of_values, 1, 1);
            for (uint32_t key = 0; key < strip.keys.count; ++key) {
                matmul_block(weights, values, key, key * depth + column, 0, false, of_values, 1, 1);
            }
        }
        if (precise && of_values < tiles) {
            unpack_from(ones, weights);
            matmul_init(weights, ones);
            for (uint32_t key = 0; key < strip.keys.count; ++key) {
                matmul_tiles(weights, ones, key, 0, of_values);
            }
        }
        hand_to_packer();
        pack_tiles(sums, strip.row * row_sums(shape) + column, tiles);
        tile_regs_release();
    }
    cb_pop_front(weights, shape.chunk_keys);
}

// Each strip's weights are made while the strip before is multiplied.
inline void sum_block(const Pass& pass, Keys block) {
    const attention_shape& shape = pass.shape;
    const uint32_t value_tiles = shape.chunk_keys * shape.value_depth.tiles;
    // Chunks that only the team's other members need pass by too.
    uint32_t next_key = block.first;
    const auto advance_values_to = [&](uint32_t key) {
        for (; next_key <= key; next_key += shape.chunk_keys) {
            if (next_key > block.first) {
                cb_pop_front(values, value_tiles);
            }
            cb_wait_front(values, value_tiles);
        }
    };
    Strip due = {};
    const auto weigh_due = [&] {
        if (due.keys.count > 0) {
            advance_values_to(due.keys.first);
            weigh_values(shape, due, block);
        }
    };

    if constexpr (precise) {
        PACK(softmax::prepare_exponential(shape.log2_scale));
    } else {
        exp_packthread_tile_init<true, settings.exp_scale, InputClamping::None>();
    }
    for_each_part(block, shape.chunk_keys, [&](Keys chunk) {
        pass.for_each_row(chunk, [&](uint32_t row, Keys seen) {
            make_weights(shape, {row, seen}, block);
            weigh_due();
            due = {row, seen};
        });
    });
    weigh_due();
    advance_values_to(block.end() - 1);
    cb_pop_front(values, value_tiles);
}

// Calls `work(first, tiles)` with those of a row's sums in Dest, and tile `by` of `cb` in its last slot.
template <typename Work>
inline void for_each_group_of_sums(uint32_t first_sum, uint32_t count, uint32_t cb, uint32_t by, Work work) {
    for (uint32_t first = 0; first < count; first += out_tiles) {
        const uint32_t tiles = tw::least(count - first, out_tiles);
        tile_regs_acquire();
        prepare_copies(sums);
        copy_tiles(sums, first_sum + first, 0, tiles);
        copy_tile(cb, by, last_slot);
        fill_tile_init();
        work(first, tiles);
        tile_regs_release();
    }
}

inline void add_earlier_sums(const attention_shape& shape, uint32_t row) {
    const uint32_t first_sum = row * row_sums(shape);
    for_each_group_of_sums(first_sum, row_sums(shape), maxima, row, [&](uint32_t first, uint32_t tiles) {
        TW_ON_TILE(0, softmax::rescale(tiles));
        hand_to_packer();
        pack_tiles(sums, first_sum + first, tiles);
    });
}

inline void emit(const attention_shape& shape, uint32_t row) {
    const uint32_t depth = shape.value_depth.tiles, first_sum = row * row_sums(shape);
    pack_to(out);
    for_each_group_of_sums(first_sum, depth, sums, first_sum + depth, [&](uint32_t, uint32_t tiles) {
        TW_ON_TILE(0, softmax::normalise(tiles));
        cb_reserve_back(out, tw::least(depth, out_tiles));
        hand_to_packer();
        pack_tiles(out, 0, tiles);
        cb_push_back(out, tw::least(depth, out_tiles));
    });
    pack_to(sums);
}

inline void average_values(const Pass& pass, Keys block) {
    const attention_shape& shape = pass.shape;
    const uint32_t tiles = shape.pass_rows * row_sums(shape);
    cb_reserve_back(sums, tiles);
    sum_block(pass, block);
    if (block.first > 0) {
        pack_reconfig_l1_acc(true);
        pass.for_each_row(block, [&](uint32_t row, Keys) { add_earlier_sums(shape, row); });
        cb_pop_front(sums, tiles);
    }
    pack_reconfig_l1_acc(false);
    cb_push_back(sums, tiles);
    cb_wait_front(sums, tiles);
    pass.for_each_row(block, [&](uint32_t row, Keys) {
        if (pass.ends_in(row, block)) {
            emit(shape, row);
        }
    });
}

}  // namespace attention
