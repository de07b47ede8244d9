// softmax(q k^T * scale + mask) v for a core's rows of queries.
// Consumes the queries, keys, values, mask and tail. Produces the output, row by row.
//
// A pass sweeps over the keys twice: for each query's largest score, then for the weights and their sums. So no sum is
// ever rescaled, and a score never leaves the fp32 of Dest.
#include "api/compute/bcast.h"
#include "api/compute/common.h"
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/eltwise_binary_sfpu.h"
#include "api/compute/eltwise_unary/binop_with_scalar.h"
#include "api/compute/eltwise_unary/fill.h"
#include "api/compute/matmul.h"
#include "api/compute/sfpu_binary_bcast.h"
#include "api/compute/tile_move_copy.h"

#include "attention/passes.h"
#include "attention/softmax.h"

namespace attention {
namespace {

constexpr uint32_t queries = ATTENTION_CB_QUERIES, keys = ATTENTION_CB_KEYS, values = ATTENTION_CB_VALUES,
                   mask = ATTENTION_CB_MASK, out = ATTENTION_CB_OUT, ones = ATTENTION_CB_ONES, tail = ATTENTION_CB_TAIL,
                   weights = ATTENTION_CB_WEIGHTS, maxima = ATTENTION_CB_MAXIMA, partial = ATTENTION_CB_PARTIAL;

// Scores take the tiles of Dest below these.
constexpr uint32_t maxima_slot = ATTENTION_DEST_TILES - 1, mask_slot = maxima_slot - 1;
constexpr uint32_t score_tiles = masked ? mask_slot : maxima_slot;
// A maximum starts here and not at -infinity, which could not be subtracted from a closed key's score.
constexpr uint32_t lowest_float = 0xFF7FFFFF;

attention_shape shape;

void pack_dest(uint32_t cb, uint32_t first, uint32_t tiles) {
    tile_regs_commit();
    tile_regs_wait();
    for (uint32_t i = first; i < first + tiles; ++i) {
        pack_tile(i, cb);
    }
    tile_regs_release();
}

void make_ones() {
    cb_reserve_back(ones, 1);
    tile_regs_acquire();
    fill_tile_init();
    fill_tile(0, 1.0f);
    pack_dest(ones, 0, 1);
    cb_push_back(ones, 1);
    cb_wait_front(ones, 1);
}

void load(uint32_t cb, uint32_t tile, uint32_t slot) {
    reconfig_data_format_srca(cb);
    copy_init(cb);
    copy_tile(cb, tile, slot);
}

void add_mask(uint32_t key, uint32_t slot) {
    load(mask, key, mask_slot);
    if constexpr (settings.mask == ATTENTION_ROW_MASK) {
        sfpu_add_bcast_row_init();
        sfpu_add_bcast_row(slot, mask_slot);
    } else {
        add_binary_tile_init();
        add_binary_tile(slot, mask_slot, slot);
    }
}

// Into the first `tiles` of Dest, which must be zero.
[[gnu::noinline]] void score(uint32_t row, const Block& block, uint32_t key, uint32_t tiles) {
    reconfig_data_format(keys, queries);
    matmul_block_init(queries, keys, true, tiles, 1, 1);
    for (uint32_t d = 0; d < shape.depth.tiles; ++d) {
        matmul_block(queries, keys, row * shape.depth.tiles + d, d * shape.block_keys + key, 0, true, tiles, 1, 1);
    }
    for (uint32_t i = 0; shape.scale_first && i < tiles; ++i) {
        binop_with_scalar_tile_init();
        mul_unary_tile(i, shape.scale);
        if constexpr (masked) {
            add_mask(key + i, i);
        }
    }
    if (block.last && key + tiles == block.keys && shape.keys.last_elements < 32) {
        reconfig_data_format(ones, tail);
        mul_bcast_rows_init(ones, tail);
        mul_tiles_bcast_rows(ones, tail, 0, 0, tiles - 1);  // a multiplication adds to Dest
    }
    fill_tile_init();  // any init will do for the hand-written steps
}

// Calls `step(key, tiles)` for as many keys at a time as Dest can score.
template <typename Step>
void for_each_group(const Block& block, Step step) {
    if constexpr (masked) {
        cb_wait_front(mask, shape.block_keys);
    }
    for (uint32_t key = 0; key < block.keys; key += score_tiles) {
        step(key, tw::least(block.keys - key, score_tiles));
    }
    if constexpr (masked) {
        cb_pop_front(mask, shape.block_keys);
    }
}

void raise_maxima(uint32_t row, const Block& block) {
    tile_regs_acquire();
    if (block.first == 0) {
        fill_tile_init();
        fill_tile_bitcast(maxima_slot, lowest_float);
    } else {
        load(maxima, row, maxima_slot);
    }
    for_each_group(block, [&](uint32_t key, uint32_t tiles) {
        score(row, block, key, tiles);
        for (uint32_t i = 0; i < tiles; ++i) {
            TW_ON_TILE(i, softmax::fold_into_maxima(maxima_slot - i));
        }
    });
    if (block.last) {
        TW_ON_TILE(maxima_slot, softmax::spread_maxima());
    }
    pack_dest(maxima, maxima_slot, 1);
}

void make_weights(uint32_t row, const Block& block) {
    cb_reserve_back(weights, shape.block_keys);
    for_each_group(block, [&](uint32_t key, uint32_t tiles) {
        tile_regs_acquire();
        load(maxima, row, maxima_slot);
        score(row, block, key, tiles);
        MATH(softmax::prepare_weights(shape.log2_scale));
        for (uint32_t i = 0; i < tiles; ++i) {
            TW_ON_TILE(i, softmax::make_weights(maxima_slot - i));
        }
        pack_dest(weights, 0, tiles);
    });
    cb_push_back(weights, shape.block_keys);
}

// Dest gets `tiles` of weighted values from `column` on, then the sum of the weights in every column of a tile.
// That sum is of the weights as the matrix unit has cut them, so the cut leaves no bias.
void weigh(const Block& block, uint32_t column, uint32_t tiles) {
    if (block.first > 0) {
        cb_wait_front(partial, ATTENTION_DEST_TILES);
        for (uint32_t i = 0; i <= tiles; ++i) {
            load(partial, i, i);
        }
        cb_pop_front(partial, ATTENTION_DEST_TILES);
    }
    reconfig_data_format(values, weights);
    matmul_block_init(weights, values, false, tiles, 1, 1);
    for (uint32_t key = 0; key < block.keys; ++key) {
        matmul_block(weights, values, key, key * shape.value_depth.tiles + column, 0, false, tiles, 1, 1);
    }
    reconfig_data_format_srca(ones);
    matmul_init(weights, ones);
    for (uint32_t key = 0; key < block.keys; ++key) {
        matmul_tiles(weights, ones, key, 0, tiles);
    }
}

void emit(uint32_t tiles) {
    fill_tile_init();
    TW_ON_TILE(0, softmax::normalise(tiles));
    cb_reserve_back(out, ATTENTION_OUT_TILES);
    pack_reconfig_data_format(out);
    pack_dest(out, 0, tiles);
    pack_reconfig_data_format(weights);
    cb_push_back(out, ATTENTION_OUT_TILES);
}

void accumulate(const Block& block) {
    cb_wait_front(weights, shape.block_keys);
    for (uint32_t column = 0; column < shape.value_depth.tiles; column += ATTENTION_OUT_TILES) {
        const uint32_t tiles = tw::least(shape.value_depth.tiles - column, ATTENTION_OUT_TILES);
        tile_regs_acquire();
        weigh(block, column, tiles);
        if (block.last) {
            emit(tiles);
        } else {
            cb_reserve_back(partial, ATTENTION_DEST_TILES);
            pack_dest(partial, 0, tiles + 1);
            cb_push_back(partial, ATTENTION_DEST_TILES);
        }
    }
    cb_pop_front(weights, shape.block_keys);
}

void find_maxima(const Pass& pass) {
    const uint32_t key_tiles = shape.block_keys * shape.depth.tiles;
    for_each_block(shape, [&](const Block& block) {
        cb_wait_front(keys, key_tiles);
        cb_reserve_back(maxima, shape.pass_rows);
        for (uint32_t row = 0; row < pass.rows; ++row) {
            raise_maxima(row, block);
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
            make_weights(row, block);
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
    compute_kernel_hw_startup<SrcOrder::Reverse>(queries, keys, weights);
    make_ones();
    cb_wait_front(tail, 1);
    for_each_pass(shape, [](const Pass& pass) {
        cb_wait_front(queries, shape.pass_rows * shape.depth.tiles);
        find_maxima(pass);
        average_values(pass);
        cb_pop_front(queries, shape.pass_rows * shape.depth.tiles);
    });
}
