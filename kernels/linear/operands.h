// The data movement side of the schedule in layout.h: what is sent for each group, and where it comes from.
// Both operands lose the padding of their last step, since a NaN times zero is not zero in every arithmetic.
#pragma once

#include "common/tiles.h"
#include "linear/stream.h"

namespace linear {

// Zeroes the rows from `rows` on. Such a tile has an exponent byte for each row of each face, then those rows.
template <uint32_t tile_bytes>
inline void zero_block_float_rows(uint32_t tile, uint32_t rows) {
    constexpr uint32_t face_rows = tw::tile_elements / tw::face_side, row_words = (tile_bytes / face_rows - 1) / 4;
    auto* exponents = reinterpret_cast<volatile tt_l1_ptr uint8_t*>(tile);
    auto* words = tw::elements_at<4>(tile + face_rows);
    for (uint32_t row = rows; row < tw::tile_side; ++row) {
        for (uint32_t column = 0; column < tw::tile_side; column += tw::face_side) {
            const uint32_t face_row = tw::element_index(row, column) / tw::face_side;
            exponents[face_row] = 0;
            for (uint32_t word = 0; word < row_words; ++word) {
                words[face_row * row_words + word] = 0;
            }
        }
    }
}

template <typename Tensor>
class WeightSender {
public:
    WeightSender(const linear_schedule& schedule, const linear_weight_args& args, const Tensor& weight, uint32_t room)
        : schedule_(schedule),
          weight_(weight),
          room_(room),
          room_tiles_(args.weight.tiles),
          stream_(args.weight.strips, args.team, schedule.weight_ring, *this) {}

    void send_group(uint32_t first_x_strip) {
        if (first_x_strip == 0 || !schedule_.weight_is_held) {
            taken_ = 0;
            stream_.send(0, schedule_.weight_strips * schedule_.strip_chunks, [] {});
        }
    }

    void read(const tw::Share& share, uint32_t address) {
        const uint32_t tiles = share.tiles(), prefetched = tw::least(tiles, room_tiles_ - taken_);
        if (prefetched != 0) {
            noc_async_read(get_noc_addr(room_ + taken_ * tile_bytes), address, prefetched * tile_bytes);
            taken_ += prefetched;
        }
        share.read(weight_, tile_bytes, address, prefetched, tiles);
    }

    bool is_padded() const { return schedule_.last_step_depth != tw::tile_side; }

    void clean(uint32_t tile) const {
        if constexpr (tile_bytes % tw::tile_elements == 0) {
            tw::start_zeroing_rows<tile_bytes / tw::tile_elements>(tile, schedule_.last_step_depth);
        } else {
            zero_block_float_rows<tile_bytes>(tile, schedule_.last_step_depth);
        }
    }

private:
    static constexpr uint32_t tile_bytes = get_tile_size(LINEAR_CB_WEIGHT);

    const linear_schedule& schedule_;
    const Tensor& weight_;
    const uint32_t room_, room_tiles_;
    uint32_t taken_ = 0;
    Stream<LINEAR_CB_WEIGHT, LINEAR_SEMAPHORES_WEIGHT, WeightSender> stream_;
};

// x leaves its processor more time than the weight does, so this fetches the bias too.
template <typename X, typename Bias>
class XSender {
public:
    XSender(const linear_schedule& schedule, const linear_x_args& args, const X& x, const Bias& bias)
        : schedule_(schedule),
          part_(args.part),
          x_(x),
          bias_(bias),
          stream_(args.x, args.team, schedule.x_ring, *this) {}

    // `sent(blocks)` follows each send, with the number of blocks that it makes possible.
    template <typename Sent>
    void send_group(uint32_t first, Sent sent) {
        const uint32_t strips = tw::least(schedule_.group_strips, schedule_.x_strips - first);
        const uint32_t sends = schedule_.x_is_held ? 1 : schedule_.weight_strips;
        for (uint32_t send = 0; send < sends; ++send) {
            stream_.send(first, strips * schedule_.strip_chunks, [&] {
                if (first == 0 && send == 0 && schedule_.has_bias && part_.columns != 0) {
                    fetch_bias();
                }
            });
            sent(schedule_.x_is_held ? strips * schedule_.weight_strips : 1);
        }
    }

    void read(const tw::Share& share, uint32_t address) const {
        share.read(x_, get_tile_size(LINEAR_CB_X), address, 0, share.tiles());
    }

    bool is_padded() const { return schedule_.last_step_depth != tw::tile_side; }

    void clean(uint32_t tile) const {
        tw::fill_columns<get_tile_size(LINEAR_CB_X) / tw::tile_elements>(tile, schedule_.last_step_depth);
    }

private:
    void fetch_bias() const {
        constexpr uint32_t tile_bytes = get_tile_size(LINEAR_CB_BIAS), face_bytes = tile_bytes / 4;
        constexpr uint32_t element_bytes = tile_bytes / tw::tile_elements, row_bytes = tw::face_side * element_bytes;
        cb_reserve_back(LINEAR_CB_BIAS, LINEAR_FIRST_BIAS + part_.columns);
        const uint32_t tiles = get_write_ptr(LINEAR_CB_BIAS), first = tiles + LINEAR_FIRST_BIAS * tile_bytes;
        for (uint32_t column = 0; column < part_.columns; ++column) {
            const uint64_t from = bias_.get_noc_addr(part_.first_column + column);
            const uint32_t to = first + column * tile_bytes;
            noc_async_read_one_packet(from, to, row_bytes);
            noc_async_read_one_packet(from + face_bytes, to + face_bytes, row_bytes);
        }
        if constexpr (element_bytes == 2) {
            tw::start_zeroing(tiles + LINEAR_ZERO_TILE * tile_bytes, tile_bytes);
        }
        noc_async_read_barrier();
        if constexpr (element_bytes == 4) {
            tw::replicate_first_row<element_bytes>(first, part_.columns);
        }
        cb_push_back(LINEAR_CB_BIAS, LINEAR_FIRST_BIAS + part_.columns);
    }

    const linear_schedule& schedule_;
    const linear_part& part_;
    const X& x_;
    const Bias& bias_;
    Stream<LINEAR_CB_X, LINEAR_SEMAPHORES_X, XSender> stream_;
};

}  // namespace linear
