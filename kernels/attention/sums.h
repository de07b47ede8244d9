// The second phase of a block: the sums of its weights with the values, and the rows that are then whole.
//
// The packer adds up a block's sums in L1, and then adds the rescaled sums of the earlier blocks. Two short runs of
// additions lose less than one long one.
#pragma once

#include "attention/weights.h"

namespace attention {

// A precise sum of weights is of those that the matrix unit has cut, so that the cut leaves no bias.
inline void weigh_values(const attention_shape& shape, Strip strip, Keys block) {
    const uint32_t depth = shape.value_depth.tiles, columns = depth + precise;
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
    // Waits between the subtraction and the product would leave the matrix unit idle. A precise strip takes so long
    // that the next must not wait for it.
    const auto weigh_due_after = [&](auto work) {
        if constexpr (precise) {
            work();
        }
        if (due.keys.count > 0) {
            advance_values_to(due.keys.first);
            cb_wait_front(weights, shape.chunk_keys);
        }
        if constexpr (!precise) {
            work();
        }
        if (due.keys.count > 0) {
            weigh_values(shape, due, block);
        }
    };

    if constexpr (precise) {
        PACK(softmax::prepare_exponential(shape.log2_scale));
    } else {
        exp_packthread_tile_init<true, settings.exp_scale, InputClamping::None>();
    }
    cb_wait_front(scores, block_scores(shape));
    for_each_part(block, shape.chunk_keys, [&](Keys chunk) {
        pass.for_each_row(chunk, [&](uint32_t row, Keys seen) {
            const Strip strip = {row, seen, due.first_score + due.keys.count};
            weigh_due_after([&] { make_weights(shape, strip, block); });
            due = strip;
        });
    });
    cb_pop_front(scores, block_scores(shape));
    weigh_due_after([] {});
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

inline void add_precise_sums(const attention_shape& shape, uint32_t row) {
    const uint32_t first_sum = row * row_sums(shape);
    for_each_group_of_sums(first_sum, row_sums(shape), factors, row, [&](uint32_t first, uint32_t tiles) {
        TW_ON_TILE(0, softmax::rescale(tiles));
        hand_to_packer();
        pack_tiles(sums, first_sum + first, tiles);
    });
}

// mul_tiles_bcast_cols, but at HiFi2 whatever the kernel's fidelity: that is the least that takes all of a sum's bits.
inline void add_approximate_sums(const attention_shape& shape, uint32_t row) {
    constexpr auto product = EltwiseBinaryType::ELWMUL;
    constexpr auto by_row = BroadcastType::COL;
    unpack_from(sums, factors);
    UNPACK(llk_unpack_AB_init<by_row>(sums, factors));
    MATH((llk_math_eltwise_binary_init<product, by_row, MathFidelity::HiFi2>(sums, factors)));
    for (uint32_t first = row * row_sums(shape), end = first + row_sums(shape); first < end; first += dest_tiles) {
        const uint32_t tiles = tw::least(end - first, dest_tiles);
        tile_regs_acquire();
        for (uint32_t i = 0; i < tiles; ++i) {
            UNPACK(llk_unpack_AB<by_row>(sums, factors, first + i, row));
            MATH((llk_math_eltwise_binary<product, by_row, false, MathFidelity::HiFi2>(sums, factors, i, true)));
        }
        hand_to_packer();
        pack_tiles(sums, first, tiles);
        tile_regs_release();
    }
}

inline void add_earlier_sums(const Pass& pass, Keys block) {
    const attention_shape& shape = pass.shape;
    cb_wait_front(sums, pass_sums(shape));
    cb_wait_front(factors, shape.pass_rows);
    pack_reconfig_l1_acc(true);
    pass.for_each_row(block, [&](uint32_t row, Keys) {
        if constexpr (precise) {
            add_precise_sums(shape, row);
        } else {
            add_approximate_sums(shape, row);
        }
    });
    cb_pop_front(factors, shape.pass_rows);
    cb_pop_front(sums, pass_sums(shape));
}

inline void emit(const attention_shape& shape, uint32_t row) {
    const uint32_t depth = shape.value_depth.tiles, first_sum = row * row_sums(shape);
    cb_wait_front(sums, pass_sums(shape));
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
    cb_reserve_back(sums, pass_sums(shape));
    sum_block(pass, block);
    if (block.first > 0) {
        add_earlier_sums(pass, block);
    }
    pack_reconfig_l1_acc(false);
    cb_push_back(sums, pass_sums(shape));
    pass.for_each_row(block, [&](uint32_t row, Keys) {
        if (pass.ends_in(row, block)) {
            emit(shape, row);
        }
    });
}

}  // namespace attention
