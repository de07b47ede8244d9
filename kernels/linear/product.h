// The compute side of the schedule in layout.h: x @ weight + bias, one block of Dest at a time.
#pragma once

#include "api/compute/bcast.h"
#include "api/compute/common.h"
#include "api/compute/matmul.h"
#include "api/compute/tile_move_copy.h"
#include "common/strips.h"
#include "linear/layout.h"

namespace linear {

// In tiles, counted within the core's part. Dest holds it row by row. It may be empty.
struct Block {
    tw::Lines rows, columns;
    uint32_t tiles() const { return rows.count * columns.count; }
};

class Product {
public:
    Product(const linear_schedule& schedule, const linear_part& part)
        : schedule_(schedule), rows_(part.rows, schedule.x_strips), columns_(part.columns, schedule.weight_strips) {
        if (schedule.has_bias && part.columns != 0) {
            cb_wait_front(LINEAR_CB_BIAS, LINEAR_FIRST_BIAS + part.columns);
        }
    }

    // Computes the group that begins with x strip `first`. `finish(block)` gets each block in acquired Dest, and
    // must commit and release it.
    template <typename Finish>
    void group(uint32_t first, Finish finish) const {
        const linear_schedule& s = schedule_;
        const uint32_t strips = tw::least(s.group_strips, s.x_strips - first);
        for (uint32_t j = 0; j < s.weight_strips; ++j) {
            for (uint32_t i = 0; i < strips; ++i) {
                const Use x{i * s.strip_chunks, !s.x_is_held || j + 1 == s.weight_strips};
                const Use weight{s.weight_is_held ? j * s.strip_chunks : 0, !s.weight_is_held && i + 1 == strips};
                const Block block{rows_[first + i], columns_[j]};
                tile_regs_acquire();
                if (s.has_bias && block.tiles() != 0) {
                    load_bias(block);
                }
                multiply(block, x, weight);
                finish(block);
            }
        }
    }

private:
    // A strip is popped chunk by chunk at its last use, when it has come to the front of its CB.
    struct Use {
        uint32_t first_chunk;
        bool is_last;

        uint32_t wait(uint32_t cb, uint32_t chunk_tiles, uint32_t chunk) const {
            const uint32_t tile = is_last ? 0 : (first_chunk + chunk) * chunk_tiles;
            cb_wait_front(cb, tile + chunk_tiles);
            return tile;
        }
        void done(uint32_t cb, uint32_t chunk_tiles) const {
            if (is_last) {
                cb_pop_front(cb, chunk_tiles);
            }
        }
    };

    // The sums start from the bias: that keeps all its bits at any fidelity, and needs no spare tile of Dest.
    void load_bias(const Block& block) const {
        constexpr bool is_fp32 = unpack_src_format[LINEAR_CB_BIAS] == static_cast<uint32_t>(DataFormat::Float32);
        reconfig_data_format(LINEAR_CB_BIAS, LINEAR_CB_BIAS);
        if constexpr (is_fp32) {
            copy_init(LINEAR_CB_BIAS);
        } else {
            add_bcast_rows_init(LINEAR_CB_BIAS, LINEAR_CB_BIAS);
        }
        for (uint32_t row = 0, dest = 0; row < block.rows.count; ++row) {
            for (uint32_t column = 0; column < block.columns.count; ++column, ++dest) {
                const uint32_t tile = LINEAR_FIRST_BIAS + block.columns.first + column;
                if constexpr (is_fp32) {
                    copy_tile(LINEAR_CB_BIAS, tile, dest);
                } else {
                    add_tiles_bcast_rows(LINEAR_CB_BIAS, LINEAR_CB_BIAS, LINEAR_ZERO_TILE, tile, dest);
                }
            }
        }
    }

    void multiply(const Block& block, Use x, Use weight) const {
        const uint32_t height = block.rows.count, width = block.columns.count;
        const uint32_t x_chunk = schedule_.x_ring.chunk_tiles, weight_chunk = schedule_.weight_ring.chunk_tiles;
        uint32_t steps_left = block.tiles() != 0 ? schedule_.steps : 0;
        if (steps_left != 0) {
            reconfig_data_format<SrcOrder::Reverse>(LINEAR_CB_X, LINEAR_CB_WEIGHT);
            matmul_block_init(LINEAR_CB_X, LINEAR_CB_WEIGHT, false, width, height, 1);
        }
        for (uint32_t chunk = 0; chunk < schedule_.strip_chunks; ++chunk) {
            uint32_t left = x.wait(LINEAR_CB_X, x_chunk, chunk);
            uint32_t right = weight.wait(LINEAR_CB_WEIGHT, weight_chunk, chunk);
            const uint32_t steps = tw::least(steps_left, schedule_.chunk_steps);
            for (uint32_t step = 0; step < steps; ++step, left += height, right += width) {
                matmul_block(LINEAR_CB_X, LINEAR_CB_WEIGHT, left, right, 0, false, width, height, 1);
            }
            steps_left -= steps;
            x.done(LINEAR_CB_X, x_chunk);
            weight.done(LINEAR_CB_WEIGHT, weight_chunk);
        }
    }

    const linear_schedule& schedule_;
    const tw::Deal rows_, columns_;
};

}  // namespace linear
