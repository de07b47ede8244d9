// What the phases of attention's compute kernel share.
//
// The pack thread drives the vector unit for the work on every score, in one half of Dest, while the math thread
// multiplies in the other. The math thread drives it between those phases, when the pack thread has handed Dest back.
#pragma once

#include "api/compute/bcast.h"
#include "api/compute/common.h"
#include "api/compute/eltwise_unary/exp.h"
#include "api/compute/eltwise_unary/fill.h"
#include "api/compute/matmul.h"
#include "api/compute/pack.h"
#include "api/compute/tile_move_copy.h"

#include "attention/softmax.h"

#define TW_ON_PACKED_TILE(tile, ...) PACK((::tw::lanes::on_tile(tile, [&] { __VA_ARGS__; })))

namespace attention {

constexpr uint32_t queries = ATTENTION_CB_QUERIES, keys = ATTENTION_CB_KEYS, values = ATTENTION_CB_VALUES,
                   mask = ATTENTION_CB_MASK, out = ATTENTION_CB_OUT, scores = ATTENTION_CB_SCORES,
                   peaks = ATTENTION_CB_PEAKS, maxima = ATTENTION_CB_MAXIMA, factors = ATTENTION_CB_FACTORS,
                   weights = ATTENTION_CB_WEIGHTS, sums = ATTENTION_CB_SUMS, ones = ATTENTION_CB_ONES;

constexpr uint32_t dest_tiles = ATTENTION_DEST_TILES(precise), last_slot = dest_tiles - 1;

// A block's scores are pushed and popped at once, which keeps those calls out of the loops over them.
inline uint32_t block_scores(const attention_shape& shape) { return shape.pass_rows * shape.block_keys; }
inline uint32_t row_sums(const attention_shape& shape) { return shape.value_depth.tiles + 1; }
inline uint32_t pass_sums(const attention_shape& shape) { return shape.pass_rows * row_sums(shape); }

inline void unpack_from(uint32_t src_a, uint32_t src_b) {
    if constexpr (!settings.one_format) {
        reconfig_data_format(src_a, src_b);
    }
}

inline void pack_to(uint32_t cb) {
    if constexpr (!settings.one_format) {
        pack_reconfig_data_format(cb);
    }
}

inline void prepare_copies(uint32_t cb) {
    if constexpr (!settings.one_format) {
        reconfig_data_format_srca(cb);
    }
    copy_init(cb);
}

inline void copy_tiles(uint32_t cb, uint32_t first, uint32_t slot, uint32_t tiles) {
    for (uint32_t i = 0; i < tiles; ++i) {
        copy_tile(cb, first + i, slot + i);
    }
}

inline void pack_tiles(uint32_t cb, uint32_t first, uint32_t tiles) {
    for (uint32_t i = 0; i < tiles; ++i) {
        pack_tile<true>(i, cb, first + i);
    }
}

inline void hand_to_packer() {
    tile_regs_commit();
    tile_regs_wait();
}

inline void finish_vector_work() { PACK(TTI_STALLWAIT(p_stall::STALL_PACK, p_stall::WAIT_SFPU)); }
inline void finish_packing() { PACK(TTI_STALLWAIT(p_stall::STALL_SFPU, p_stall::PACK)); }

}  // namespace attention
