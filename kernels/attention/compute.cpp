// softmax(q k^T * scale + mask) v for a core's rows of queries.
// Consumes the queries, keys, values, mask and tail. Produces the output, row by row.
//
// A pass sweeps over the keys twice: for each query's largest score, then for the weights and their sums. Scoring
// twice costs less than rescaling the sums after each block, and a score stays in fp32 Dest until it is a weight.
#include "api/compute/bcast.h"
#include "api/compute/binary_max_min.h"
#include "api/compute/common.h"
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/eltwise_binary_sfpu.h"
#include "api/compute/eltwise_unary/binop_with_scalar.h"
#include "api/compute/eltwise_unary/exp.h"
#include "api/compute/eltwise_unary/fill.h"
#include "api/compute/eltwise_unary/recip.h"
#include "api/compute/eltwise_unary/relu.h"
#include "api/compute/matmul.h"
#include "api/compute/reduce.h"
#include "api/compute/sfpu_binary_bcast.h"
#include "api/compute/tile_move_copy.h"

#include "attention/passes.h"

namespace attention {
namespace {

constexpr uint32_t queries = ATTENTION_CB_QUERIES, keys = ATTENTION_CB_KEYS, values = ATTENTION_CB_VALUES,
                   mask = ATTENTION_CB_MASK, out = ATTENTION_CB_OUT, signs = ATTENTION_CB_SIGNS,
                   tail = ATTENTION_CB_TAIL, scores = ATTENTION_CB_SCORES, maxima = ATTENTION_CB_MAXIMA,
                   partial = ATTENTION_CB_PARTIAL;
constexpr uint32_t one = 0, minus_one = 1;  // tiles of `signs`
constexpr uint32_t mask_slot = ATTENTION_DEST_TILES - 1;
constexpr uint32_t score_tiles = masked ? mask_slot : ATTENTION_DEST_TILES;
// -2^15. A maximum keeps 11 bits, so that of a query with every key masked is then off by 32 at most, which exp bears.
constexpr uint32_t mask_floor = 0xC7000000;

attention_shape shape;

void pack_dest(uint32_t cb, uint32_t tiles) {
    tile_regs_commit();
    tile_regs_wait();
    for (uint32_t i = 0; i < tiles; ++i) {
        pack_tile(i, cb);
    }
    tile_regs_release();
}

void make_signs() {
    cb_reserve_back(signs, 2);
    tile_regs_acquire();
    fill_tile_init();
    fill_tile(one, 1.0F);
    fill_tile(minus_one, -1.0F);
    pack_dest(signs, 2);
    cb_push_back(signs, 2);
    cb_wait_front(signs, 2);
}

void scale_dest(uint32_t tiles) {
    binop_with_scalar_tile_init();
    for (uint32_t i = 0; i < tiles; ++i) {
        mul_unary_tile(i, shape.scale);
    }
}

void add_mask(uint32_t key, uint32_t tiles) {
    reconfig_data_format_srca(mask);
    copy_init(mask);
    for (uint32_t i = 0; i < tiles; ++i) {
        copy_tile(mask, key + i, mask_slot);
        relu_min_tile_init();
        relu_min_tile(mask_slot, mask_floor);
        if constexpr (settings.mask == ATTENTION_ROW_MASK) {
            sfpu_add_bcast_row_init();
            sfpu_add_bcast_row(i, mask_slot);
        } else {
            add_binary_tile_init();
            add_binary_tile(i, mask_slot, i);
        }
    }
}

// Leaves both source registers set up for fp32.
void score(uint32_t row, const Block& block, uint32_t key, uint32_t tiles) {
    reconfig_data_format(keys, queries);
    matmul_block_init(queries, keys, true, tiles, 1, 1);
    for (uint32_t d = 0; d < shape.depth.tiles; ++d) {
        matmul_block(queries, keys, row * shape.depth.tiles + d, d * shape.block_keys + key, 0, true, tiles, 1, 1);
    }
    if (shape.scale_first) {
        scale_dest(tiles);
    }
    if constexpr (masked) {
        add_mask(key, tiles);
    }
    reconfig_data_format(signs, signs);
    if (block.last && key + tiles == block.keys && shape.keys.last_elements < 32) {
        mul_bcast_rows_init(signs, tail);
        mul_tiles_bcast_rows(signs, tail, minus_one, 0, tiles - 1);
    }
}

// A multiplication adds to Dest, so the maximum comes off without the scores passing through a source register.
void exponentiate(uint32_t row, uint32_t tiles) {
    mul_bcast_cols_init(signs, maxima);
    for (uint32_t i = 0; i < tiles; ++i) {
        mul_tiles_bcast_cols(signs, maxima, minus_one, row, i);
    }
    if (!shape.scale_first) {
        scale_dest(tiles);
    }
    exp_tile_init();
    for (uint32_t i = 0; i < tiles; ++i) {
        exp_tile(i);
    }
}

// Fills `scores` for one row of queries, and waits for it.
void score_block(uint32_t row, const Block& block, bool as_weights) {
    if constexpr (masked) {
        cb_wait_front(mask, shape.block_keys);
    }
    cb_reserve_back(scores, shape.block_keys);
    for (uint32_t key = 0; key < block.keys; key += score_tiles) {
        const uint32_t tiles = tw::least(block.keys - key, score_tiles);
        tile_regs_acquire();
        score(row, block, key, tiles);
        if (as_weights) {
            exponentiate(row, tiles);
        }
        pack_dest(scores, tiles);
    }
    cb_push_back(scores, shape.block_keys);
    if constexpr (masked) {
        cb_pop_front(mask, shape.block_keys);
    }
    cb_wait_front(scores, shape.block_keys);
}

void raise_maximum(uint32_t row, const Block& block) {
    tile_regs_acquire();
    if (block.first > 0) {
        copy_init(maxima);
        copy_tile(maxima, row, 1);
    }
    reduce_init<PoolType::MAX, ReduceDim::REDUCE_ROW>(scores, signs, maxima);
    for (uint32_t key = 0; key < block.keys; ++key) {
        reduce_tile<PoolType::MAX, ReduceDim::REDUCE_ROW>(scores, signs, key, one, 0);
    }
    if (block.first > 0) {
        binary_max_tile_init();
        binary_max_tile(0, 1, 0, VectorMode::C);
    }
    pack_dest(maxima, 1);
    reduce_uninit();
    cb_pop_front(scores, shape.block_keys);
}

// Dest gets `tiles` of weighted values from `column` on, then the sum of the weights in every column of a tile.
void weigh(const Block& block, uint32_t column, uint32_t tiles) {
    if (block.first > 0) {
        cb_wait_front(partial, ATTENTION_DEST_TILES);
        copy_init(partial);
        for (uint32_t i = 0; i <= tiles; ++i) {
            copy_tile(partial, i, i);
        }
        cb_pop_front(partial, ATTENTION_DEST_TILES);
    }
    reconfig_data_format_srca(values);
    matmul_block_init(scores, values, false, tiles, 1, 1);
    for (uint32_t key = 0; key < block.keys; ++key) {
        matmul_block(scores, values, key, key * shape.value_depth.tiles + column, 0, false, tiles, 1, 1);
    }
    reconfig_data_format_srca(signs);
    matmul_init(scores, signs);
    for (uint32_t key = 0; key < block.keys; ++key) {
        matmul_tiles(scores, signs, key, one, tiles);
    }
}

void emit(uint32_t tiles) {
    recip_tile_init();
    recip_tile(tiles);
    mul_binary_tile_init();
    for (uint32_t i = 0; i < tiles; ++i) {
        mul_binary_tile(i, tiles, i);
    }
    cb_reserve_back(out, ATTENTION_OUT_TILES);
    pack_reconfig_data_format(out);
    pack_dest(out, tiles);
    pack_reconfig_data_format(scores);
    cb_push_back(out, ATTENTION_OUT_TILES);
}

void accumulate(const Block& block) {
    for (uint32_t column = 0; column < shape.value_depth.tiles; column += ATTENTION_OUT_TILES) {
        const uint32_t tiles = tw::least(shape.value_depth.tiles - column, ATTENTION_OUT_TILES);
        tile_regs_acquire();
        weigh(block, column, tiles);
        if (block.last) {
            emit(tiles);
        } else {
            cb_reserve_back(partial, ATTENTION_DEST_TILES);
            pack_dest(partial, tiles + 1);
            cb_push_back(partial, ATTENTION_DEST_TILES);
        }
    }
    cb_pop_front(scores, shape.block_keys);
}

void find_maxima(const Pass& pass) {
    const uint32_t key_tiles = shape.block_keys * shape.depth.tiles;
    for_each_block(shape, [&](const Block& block) {
        cb_wait_front(keys, key_tiles);
        cb_reserve_back(maxima, shape.pass_rows);
        for (uint32_t row = 0; row < pass.rows; ++row) {
            score_block(row, block, false);
            raise_maximum(row, block);
        }
        cb_push_back(maxima, shape.pass_rows);
        if (block.first > 0) {
            cb_pop_front(maxima, shape.pass_rows);
        }
        cb_wait_front(maxima, shape.pass_rows);
        if (keys_stream(shape)) {
            cb_pop_front(keys, key_tiles);
        }
    });
}

void average_values(const Pass& pass) {
    const uint32_t key_tiles = shape.block_keys * shape.depth.tiles;
    const uint32_t value_tiles = shape.block_keys * shape.value_depth.tiles;
    for_each_block(shape, [&](const Block& block) {
        cb_wait_front(keys, key_tiles);
        for (uint32_t row = 0; row < pass.rows; ++row) {
            score_block(row, block, true);
            cb_wait_front(values, value_tiles);
            accumulate(block);
        }
        cb_pop_front(keys, key_tiles);
        cb_pop_front(values, value_tiles);
    });
    cb_pop_front(maxima, shape.pass_rows);
}

}  // namespace
}  // namespace attention

void kernel_main() {
    using namespace attention;
    shape = tw::common_args<attention_shape>();
    compute_kernel_hw_startup<SrcOrder::Reverse>(queries, keys, scores);
    make_signs();
    cb_wait_front(tail, 1);
    for_each_pass(shape, [](const Pass& pass) {
        cb_wait_front(queries, shape.pass_rows * shape.depth.tiles);
        find_maxima(pass);
        average_values(pass);
        cb_pop_front(queries, shape.pass_rows * shape.depth.tiles);
    });
}
