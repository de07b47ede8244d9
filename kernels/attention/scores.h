// The first phase of a block: its scores, and each query's largest score so far.
#pragma once

#include "attention/units.h"

namespace attention {

constexpr uint32_t score_tiles = ATTENTION_SCORE_TILES(precise, masked);

inline void prepare_scores(uint32_t tiles) {
    unpack_from(keys, queries);
    matmul_block_init(queries, keys, true, tiles, 1, 1);
}

// For the pack thread. `group` is in Dest.
inline void adjust_scores(const Pass& pass, uint32_t row, Keys group) {
    const attention_shape& shape = pass.shape;
    for (uint32_t i = 0; settings.scale_first && i < group.count; ++i) {
        TW_ON_PACKED_TILE(i, softmax::scale_scores(shape.scale));
    }
    if (group.end() == shape.keys.tiles && shape.keys.last_elements < 32) {
        TW_ON_PACKED_TILE(group.count - 1, softmax::close_keys(shape.keys.last_elements, false));
    }
    if (shape.causal && group.end() == pass.position(row) + 1) {
        TW_ON_PACKED_TILE(group.count - 1, softmax::close_keys(1, true));
    }
    finish_vector_work();
}

struct Scoring {
    uint32_t prepared;  // the number of tiles that the matrix unit is set up for
    uint32_t next_score;
};

inline void score(const Pass& pass, uint32_t row, Keys chunk, Keys group, uint32_t peak, Scoring& state) {
    const uint32_t depth = pass.shape.depth.tiles, offset = group.first - chunk.first;
    tile_regs_acquire();
    if (masked || state.prepared != group.count) {
        prepare_scores(state.prepared = group.count);
    }
    for (uint32_t d = 0; d < depth; ++d) {
        matmul_block(queries, keys, row * depth + d, d * chunk.count + offset, 0, true, group.count, 1, 1);
    }
    if constexpr (masked) {
        prepare_copies(mask);
        copy_tiles(mask, offset, score_tiles, group.count);
    }
    hand_to_packer();
    PACK(adjust_scores(pass, row, group));
    // The peaks take the first tile's place. The others are packed last, so that the processor gets ahead meanwhile.
    pack_tile<true>(0, scores, state.next_score);
    finish_packing();
    TW_ON_PACKED_TILE(0, softmax::fold_tiles<false>(group.count));
    finish_vector_work();
    pack_tile<true>(0, peaks, peak);
    for (uint32_t i = 1; i < group.count; ++i) {
        pack_tile<true>(i, scores, state.next_score + i);
    }
    tile_regs_release();
    state.next_score += group.count;
}

constexpr uint32_t groups_in(uint32_t keys) { return (keys + score_tiles - 1) / score_tiles; }

inline void score_block(const Pass& pass, Keys block) {
    const attention_shape& shape = pass.shape;
    const uint32_t key_tiles = shape.chunk_keys * shape.depth.tiles;
    Scoring state = {};
    uint32_t chunk_peak = 0;
    exp_packthread_tile_init<false>();  // any init will do for the hand-written steps
    cb_reserve_back(scores, block_scores(shape));
    cb_reserve_back(peaks, shape.pass_rows * shape.row_peaks);
    for_each_part(block, shape.chunk_keys, [&](Keys chunk) {
        cb_wait_front(keys, key_tiles);
        pass.for_each_row(chunk, [&](uint32_t row, Keys seen) {
            uint32_t peak = row * shape.row_peaks + chunk_peak;
            if constexpr (masked) {
                cb_wait_front(mask, shape.chunk_keys);
            }
            for_each_part(seen, score_tiles, [&](Keys group) { score(pass, row, chunk, group, peak++, state); });
            if constexpr (masked) {
                cb_pop_front(mask, shape.chunk_keys);
            }
        });
        cb_pop_front(keys, key_tiles);
        chunk_peak += groups_in(shape.chunk_keys);
    });
    cb_push_back(peaks, shape.pass_rows * shape.row_peaks);
    cb_push_back(scores, block_scores(shape));
}

inline void raise_maxima(const attention_shape& shape, uint32_t row, Keys seen) {
    uint32_t count = 0;
    for_each_part(seen, shape.chunk_keys, [&](Keys chunk) { count += groups_in(chunk.count); });
    tile_regs_acquire();
    prepare_copies(peaks);
    copy_tile(peaks, row * shape.row_peaks, 1);
    fill_tile_init();
    for (uint32_t peak = 1; peak < count; peak += dest_tiles - 2) {
        const uint32_t tiles = tw::least(count - peak, dest_tiles - 2);
        copy_tiles(peaks, row * shape.row_peaks + peak, 2, tiles);
        TW_ON_TILE(1, softmax::fold_tiles<true>(tiles + 1));
    }
    if (seen.first > 0) {
        copy_tile(maxima, row, 0);
        MATH(softmax::prepare_exponential(shape.log2_scale));
    }
    TW_ON_TILE(0, softmax::raise_maxima(seen.first == 0));
    hand_to_packer();
    pack_tile<true>(0, maxima, row);
    if (seen.first > 0) {
        pack_tile<true>(1, factors, row);
    }
    tile_regs_release();
}

inline void find_maxima(const Pass& pass, Keys block) {
    const attention_shape& shape = pass.shape;
    cb_wait_front(peaks, shape.pass_rows * shape.row_peaks);
    cb_reserve_back(maxima, shape.pass_rows);
    if (block.first > 0) {
        cb_reserve_back(factors, shape.pass_rows);
    }
    pass.for_each_row(block, [&](uint32_t row, Keys seen) { raise_maxima(shape, row, seen); });
    cb_pop_front(peaks, shape.pass_rows * shape.row_peaks);
    cb_push_back(maxima, shape.pass_rows);
    if (block.first > 0) {
        cb_push_back(factors, shape.pass_rows);
        cb_pop_front(maxima, shape.pass_rows);
    }
    cb_wait_front(maxima, shape.pass_rows);
}

}  // namespace attention
