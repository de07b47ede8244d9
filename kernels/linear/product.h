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

// One use of the strip that lies `place` strips into its CB. Its last use pops it chunk by chunk, from the front.
template <uint32_t cb>
class Strip {
public:
    Strip(const linear_ring& ring, uint32_t place, bool is_last_use)
        : ring_(ring), pops_(is_last_use), chunk_tile_(pops_ ? 0 : place * ring.strip_chunks * ring.chunk_tiles) {}

    // Returns how many steps can be taken from `tile()` on.
    uint32_t wait() {
        if (steps_ == 0) {
            cb_wait_front(cb, chunk_tile_ + ring_.chunk_tiles);
            tile_ = chunk_tile_;
            steps_ = ring_.chunk_steps;
        }
        return steps_;
    }

    uint32_t tile() const { return tile_; }

    void pass(uint32_t steps, uint32_t lines, bool ends_strip) {
        tile_ += steps * lines;
        steps_ -= steps;
        if (steps_ != 0 && !ends_strip) {
            return;
        }
        if (pops_) {
            cb_pop_front(cb, ring_.chunk_tiles);
        } else {
            chunk_tile_ += ring_.chunk_tiles;
        }
    }

private:
    const linear_ring& ring_;
    const bool pops_;
    uint32_t chunk_tile_, tile_ = 0, steps_ = 0;
};

// A call holds each tile of the block's shorter side in turn, and unpacks the other side again for each. So a tall
// block unpacks x for every product. If the weight's tiles are the cheaper ones, it goes as calls that are not tall.
inline uint32_t rows_of_call(const linear_schedule& schedule, const Block& block) {
    const uint32_t height = block.rows.count;
    return schedule.spares_x && block.columns.count == 2 && height > 2 ? 2 - height % 2 : height;
}

// Finds the block's shape among those that fit half of Dest: known to the compiler, it lets the processors issue
// faster than the matrix unit works. A table of functions would not load on the card, which allows no code address in
// data.
template <uint32_t height = 1, uint32_t width = LINEAR_HALF_DEST>
inline void run_small_steps(const Block& block, uint32_t left, uint32_t right, uint32_t steps) {
    if (block.rows.count != height) {
        if constexpr (height < LINEAR_HALF_DEST) {
            run_small_steps<height + 1, LINEAR_HALF_DEST / (height + 1)>(block, left, right, steps);
        }
    } else if (block.columns.count == width) {
        for (; steps != 0; --steps, left += height, right += width) {
            matmul_block(LINEAR_CB_X, LINEAR_CB_WEIGHT, left, right, 0, false, width, height, 1);
        }
    } else if constexpr (width > 1) {
        run_small_steps<height, width - 1>(block, left, right, steps);
    }
}

template <uint32_t height, uint32_t rows>
inline void run_tall_steps(uint32_t left, uint32_t right, uint32_t steps) {
    for (; steps != 0; --steps, left += height, right += 2) {
#pragma GCC unroll 3
        for (uint32_t row = 0; row < height; row += rows) {
            matmul_block(LINEAR_CB_X, LINEAR_CB_WEIGHT, left + row, right, row * 2, false, 2, rows, 1);
        }
    }
}

inline void run_steps(const Block& block, uint32_t call_rows, uint32_t left, uint32_t right, uint32_t steps) {
    const uint32_t height = block.rows.count, width = block.columns.count;
    if (DST_SYNC_MODE == DstSync::SyncHalf || height * width <= LINEAR_HALF_DEST) {
        run_small_steps(block, left, right, steps);
    } else if (call_rows == height) {
        for (; steps != 0; --steps, left += height, right += width) {
            matmul_block(LINEAR_CB_X, LINEAR_CB_WEIGHT, left, right, 0, false, width, height, 1);
        }
    } else if (height == 3) {
        run_tall_steps<3, 1>(left, right, steps);
    } else {
        run_tall_steps<4, 2>(left, right, steps);
    }
}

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
                const Strip<LINEAR_CB_X> x(s.x_ring, i, !s.x_is_held || j + 1 == s.weight_strips);
                const Strip<LINEAR_CB_WEIGHT> weight(s.weight_ring, s.weight_is_held ? j : 0,
                                                     !s.weight_is_held && i + 1 == strips);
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

    void multiply(const Block& block, Strip<LINEAR_CB_X> x, Strip<LINEAR_CB_WEIGHT> weight) const {
        const uint32_t height = block.rows.count, width = block.columns.count;
        const uint32_t call_rows = rows_of_call(schedule_, block);
        if (block.tiles() != 0) {
            reconfig_data_format<SrcOrder::Reverse>(LINEAR_CB_X, LINEAR_CB_WEIGHT);
            matmul_block_init(LINEAR_CB_X, LINEAR_CB_WEIGHT, false, width, call_rows, 1);
        }
        for (uint32_t left = schedule_.steps; left != 0;) {
            const uint32_t steps = tw::least(tw::least(x.wait(), weight.wait()), left);
            run_steps(block, call_rows, x.tile(), weight.tile(), steps);
            left -= steps;
            x.pass(steps, height, left == 0);
            weight.pass(steps, width, left == 0);
        }
    }

    const linear_schedule& schedule_;
    const tw::Deal rows_, columns_;
};

}  // namespace linear
