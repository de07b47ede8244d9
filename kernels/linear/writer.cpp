// Produces the strips of x and consumes blocks of the result. Tensors: x and the output.
#include "api/dataflow/dataflow_api.h"
#include "common/arguments.h"
#include "linear/operands.h"

namespace {

// Writes blocks in the order of the schedule.
template <typename Tensor>
class BlockWriter {
public:
    BlockWriter(const linear_schedule& schedule, const linear_part& part, const Tensor& out)
        : schedule_(schedule),
          part_(part),
          shape_(tw::common_args<linear_output>(tw::words_in<linear_schedule>)),
          out_(out),
          rows_(part.rows, schedule.x_strips),
          columns_(part.columns, schedule.weight_strips, part.turn) {}

    void write(uint32_t blocks) {
        for (; blocks != 0; --blocks) {
            cb_wait_front(LINEAR_CB_OUT, LINEAR_BLOCK_TILES);
            write_block();
            noc_async_writes_flushed();
            cb_pop_front(LINEAR_CB_OUT, LINEAR_BLOCK_TILES);
            advance();
        }
    }

private:
    static constexpr uint32_t tile_bytes = get_tile_size(LINEAR_CB_OUT);

    // `visit` gets each tile's address, and its row and column in the output.
    template <typename Visit>
    void for_tiles(Visit visit) const {
        const tw::Lines rows = rows_[x_strip_], columns = columns_[weight_strip_];
        uint32_t tile = get_read_ptr(LINEAR_CB_OUT);
        for (uint32_t row = 0; row < rows.count; ++row) {
            for (uint32_t column = 0; column < columns.count; ++column, tile += tile_bytes) {
                visit(tile, part_.first_row + rows.first + row, part_.first_column + columns.first + column);
            }
        }
    }

    void write_block() const {
        if (shape_.last_height != tw::tile_side || shape_.last_width != tw::tile_side) {
            for_tiles([&](uint32_t tile, uint32_t row, uint32_t column) {
                tw::start_zeroing_padding<tile_bytes / tw::tile_elements>(
                    tile, (row + 1) % shape_.matrix_rows == 0 ? shape_.last_height : tw::tile_side,
                    column + 1 == shape_.columns ? shape_.last_width : tw::tile_side);
            });
            noc_async_read_barrier();
        }
        for_tiles([&](uint32_t tile, uint32_t row, uint32_t column) {
            noc_async_write_one_packet(tile, out_.get_noc_addr(row * shape_.columns + column), tile_bytes);
        });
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

    const linear_schedule& schedule_;
    const linear_part& part_;
    const linear_output shape_;
    const Tensor& out_;
    const tw::Deal rows_, columns_;
    uint32_t group_ = 0, x_strip_ = 0, weight_strip_ = 0;
};

}  // namespace

void kernel_main() {
    const auto schedule = tw::common_args<linear_schedule>();
    const auto args = tw::core_args<linear_x_args>();
    const auto x = tw::tensor<0>();
    const auto out = tw::tensor<1>();
    linear::XSender sender(schedule, args, x);
    BlockWriter writer(schedule, args.part, out);

    // Writing lags one send behind, so that compute always has its next operands.
    uint32_t unwritten = 0;
    for (uint32_t first = 0; first < schedule.x_strips; first += schedule.group_strips) {
        sender.send_group(first, [&](uint32_t blocks) { writer.write(std::exchange(unwritten, blocks)); });
    }
    writer.write(unwritten);
    noc_async_write_barrier();
    noc_async_atomic_barrier();
}
