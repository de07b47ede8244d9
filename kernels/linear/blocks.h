// The data movement side of finisher.h. Its tensors are the output, the residual and the gate.
#pragma once

#include "api/dataflow/dataflow_api.h"
#include "common/arguments.h"
#include "common/strips.h"
#include "common/tiles.h"
#include "linear/layout.h"

namespace linear {

// Goes through a core's blocks in the order of the schedule.
class BlockCursor {
public:
    BlockCursor(const linear_schedule& schedule, const linear_part& part, tw_column_order order)
        : schedule_(schedule),
          part_(part),
          order_(order),
          rows_(part.rows, schedule.x_strips),
          columns_(part.columns, schedule.weight_strips) {}

    bool has_ended() const { return group_ == schedule_.x_strips; }

    // `visit` gets each tile's place in the block, and its row and column in the output.
    template <typename Visit>
    void for_tiles(Visit visit) const {
        const tw::Lines rows = rows_[x_strip_], columns = columns_[weight_strip_];
        for (uint32_t place = 0; place < columns.count; ++place) {
            const uint32_t column = tw_column_at(order_, part_.first_column + columns.first + place);
            for (uint32_t row = 0; row < rows.count; ++row) {
                visit(row * columns.count + place, part_.first_row + rows.first + row, column);
            }
        }
    }

    void advance() {
        const uint32_t group_end = tw::least(group_ + schedule_.group_strips, schedule_.x_strips);
        if (++x_strip_ != group_end) {
            return;
        }
        if (++weight_strip_ == schedule_.weight_strips) {
            weight_strip_ = 0;
            group_ = group_end;
        }
        x_strip_ = group_;
    }

private:
    const linear_schedule& schedule_;
    const linear_part& part_;
    const tw_column_order order_;
    const tw::Deal rows_, columns_;
    uint32_t group_ = 0, x_strip_ = 0, weight_strip_ = 0;
};

// A block's residual is fetched as soon as the output's CB has room for that block, so compute waits for it only
// where it would wait for that room.
template <uint32_t first_tensor>
class BlockMover {
public:
    BlockMover(const linear_schedule& schedule, const linear_part& part)
        : shape_(tw::common_args<linear_output>(tw::words_in<linear_schedule>)),
          pages_(schedule.block_tiles),
          writing_(schedule, part, shape_.order),
          fetching_(schedule, part, shape_.order) {
        if constexpr (settings.residual == LINEAR_MATRIX_ADD) {
            push_zero_tile();
        }
    }

    void write(uint32_t blocks) {
        fetch_ahead();
        for (; blocks != 0; --blocks) {
            write_block();
            fetch_ahead();
        }
    }

private:
    static constexpr auto settings = tw::settings<linear_settings>();

    static void push_zero_tile() {
        cb_reserve_back(LINEAR_CB_ZERO, 1);
        tw::start_zeroing(get_write_ptr(LINEAR_CB_ZERO), get_tile_size(LINEAR_CB_ZERO));
        noc_async_read_barrier();
        cb_push_back(LINEAR_CB_ZERO, 1);
    }

    void write_block() {
        constexpr uint32_t tile_bytes = get_tile_size(LINEAR_CB_OUT);
        const auto out = tw::tensor<first_tensor>();
        cb_wait_front(LINEAR_CB_OUT, pages_);
        const uint32_t base = get_read_ptr(LINEAR_CB_OUT);
        writing_.for_tiles([&](uint32_t tile, uint32_t row, uint32_t column) {
            // Writes that queue for DRAM block the routers. The side that sends x has no time to wait for each.
            if constexpr (settings.weight_side_writes) {
                noc_async_write_barrier();  // only for speed
            }
            noc_async_write_one_packet(base + tile * tile_bytes, out.get_noc_addr(row * shape_.columns + column),
                                       tile_bytes);
        });
        noc_async_writes_flushed();
        cb_pop_front(LINEAR_CB_OUT, pages_);
        writing_.advance();
        --ahead_;
    }

    void fetch_ahead() {
        if constexpr (settings.residual != LINEAR_NO_RESIDUAL) {
            for (; ahead_ != shape_.blocks && !fetching_.has_ended(); ++ahead_, fetching_.advance()) {
                fetch_block<settings.residual == LINEAR_GATED_ADD>();
            }
        }
    }

    template <bool gated>
    void fetch_block() const {
        constexpr uint32_t cb = LINEAR_CB_RESIDUAL, tile_bytes = get_tile_size(cb);
        const auto residual = tw::tensor<first_tensor + 1>();
        cb_reserve_back(cb, pages_);
        fetching_.for_tiles([&, base = get_write_ptr(cb)](uint32_t tile, uint32_t row, uint32_t column) {
            noc_async_read_one_packet(residual.get_noc_addr(row * shape_.columns + column), base + tile * tile_bytes,
                                      tile_bytes);
        });
        if constexpr (gated) {
            start_gates();
        }
        noc_async_read_barrier();
        cb_push_back(cb, pages_);
        if constexpr (gated) {
            cb_push_back(LINEAR_CB_GATE, pages_);
        }
    }

    // As far as the end of row 0.
    void start_gates() const {
        constexpr uint32_t cb = LINEAR_CB_GATE, tile_bytes = get_tile_size(cb);
        const auto gate = tw::tensor<first_tensor + 2>();
        cb_reserve_back(cb, pages_);
        fetching_.for_tiles([&, base = get_write_ptr(cb)](uint32_t tile, uint32_t row, uint32_t column) {
            noc_async_read_one_packet(gate.get_noc_addr(row / shape_.matrix_rows * shape_.gate_step + column),
                                      base + tile * tile_bytes,
                                      (tw::face_elements + tw::face_side) * (tile_bytes / tw::tile_elements));
        });
    }

    const linear_output shape_;
    const uint32_t pages_;  // of a block in each CB
    BlockCursor writing_, fetching_;
    uint32_t ahead_ = 0;
};

// Sends all groups of an operand. With `writes`, it also writes the result, one send behind, so that compute always
// has its next operands. The core's linear_part is among its arguments from `part_word`.
template <bool writes, uint32_t first_tensor, typename Sender>
inline void send_groups(const linear_schedule& schedule, Sender& sender, uint32_t part_word) {
    if constexpr (writes) {
        const auto part = tw::core_args<linear_part>(part_word);
        BlockMover<first_tensor> mover(schedule, part);
        uint32_t unwritten = 0;
        for (uint32_t first = 0; first < schedule.x_strips; first += schedule.group_strips) {
            sender.send_group(first, [&](uint32_t blocks) { mover.write(std::exchange(unwritten, blocks)); });
        }
        mover.write(unwritten);
    } else {
        for (uint32_t first = 0; first < schedule.x_strips; first += schedule.group_strips) {
            sender.send_group(first);
        }
    }
}

}  // namespace linear
