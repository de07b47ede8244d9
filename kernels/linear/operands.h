// The data movement side of the schedule in layout.h: what is sent for each group, and where it comes from.
// Both operands lose the padding of their last step, since a NaN times zero is not zero in every arithmetic.
#pragma once

#include "common/tiles.h"
#include "linear/stream.h"

namespace linear {

// Not 0: writes count there too, and the many answers to a multicast leave that count wrong for later launches.
constexpr uint32_t bias_transaction = 15;
constexpr uint32_t bias_tile_bytes = get_tile_size(LINEAR_CB_BIAS);
constexpr uint32_t bias_element_bytes = bias_tile_bytes / tw::tile_elements;

// One read a tile, as far as the end of row 0: a bank takes as long for a shorter one.
template <typename Bias>
inline void start_bias(const Bias& bias, const tw_strips& columns) {
    const uint32_t tiles = columns.lines;
    cb_reserve_back(LINEAR_CB_BIAS, LINEAR_FIRST_BIAS + tiles);
    const uint32_t base = get_write_ptr(LINEAR_CB_BIAS);
    noc_async_read_set_trid(bias_transaction);
    for (uint32_t tile = 0; tile < tiles; ++tile) {
        const uint32_t page = tw_column_at(columns.order, columns.first_line + tile);
        noc_async_read_one_packet(bias.get_noc_addr(page), base + (LINEAR_FIRST_BIAS + tile) * bias_tile_bytes,
                                  (tw::face_elements + tw::face_side) * bias_element_bytes);
    }
}

inline void push_bias(uint32_t tiles) {
    const uint32_t base = get_write_ptr(LINEAR_CB_BIAS);
    noc_async_read_set_trid(bias_transaction);
    if constexpr (bias_element_bytes == 2) {
        tw::start_zeroing(base + LINEAR_ZERO_TILE * bias_tile_bytes, bias_tile_bytes);
    }
    noc_async_read_barrier_with_trid(bias_transaction);
    noc_async_read_set_trid(0);
    if constexpr (bias_element_bytes == 4) {
        tw::replicate_first_row<bias_element_bytes>(base + LINEAR_FIRST_BIAS * bias_tile_bytes, tiles);
    }
    cb_push_back(LINEAR_CB_BIAS, LINEAR_FIRST_BIAS + tiles);
}

// The bias goes first on the weight's NoC: later, it would queue behind the whole grid's reads of DRAM.
template <typename Weight, typename Bias>
class WeightSender {
public:
    WeightSender(const linear_schedule& schedule, const linear_weight_args& args, const Weight& weight, uint32_t room,
                 const Bias& bias)
        : schedule_(schedule),
          weight_(weight),
          room_(room),
          room_tiles_(args.weight.tiles),
          bias_tiles_(schedule.has_bias ? args.weight.strips.lines : 0),
          stream_(args.weight.strips, args.team, schedule.weight_ring, *this) {
        if (bias_tiles_ != 0) {
            start_bias(bias, args.weight.strips);
        }
    }

    void send_group(uint32_t first_x_strip) {
        if (first_x_strip != 0 && schedule_.weight_is_held) {
            return;
        }
        send(first_x_strip, 0, schedule_.weight_strips);
    }

    // The same, a strip at a time unless all are held. `sent(blocks)` is as for XSender.
    template <typename Sent>
    void send_group(uint32_t first_x_strip, Sent sent) {
        const uint32_t x_strips = tw::least(schedule_.group_strips, schedule_.x_strips - first_x_strip);
        for (uint32_t strip = 0; strip < schedule_.weight_strips; ++strip) {
            if (!schedule_.weight_is_held) {
                send(first_x_strip, strip, 1);
            } else if (strip == 0) {
                send_group(first_x_strip);
            }
            sent(x_strips);
        }
    }

    void read(const tw::Share& share, uint32_t address) {
        uint32_t prefetched = 0;
        if (left_in_room_ != 0) {
            const uint64_t from = get_noc_addr(room_ + (room_tiles_ - left_in_room_) * tile_bytes);
            prefetched = share.take_from(left_in_room_);
            if (const uint32_t bytes = prefetched * share.width() * tile_bytes; bytes != 0) {
                noc_async_read(from, address, bytes);
            }
        }
        share.read(weight_, tile_bytes, address, prefetched, share.steps());
    }

    bool is_padded() const { return schedule_.last_step_depth != tw::tile_side; }

    void clean(uint32_t tile) const { tw::start_clearing<tile_bytes>(tile, schedule_.last_step_depth, tw::tile_side); }

private:
    static constexpr uint32_t tile_bytes = get_tile_size(LINEAR_CB_WEIGHT);

    void send(uint32_t first_x_strip, uint32_t first, uint32_t strips) {
        if (first == 0) {
            left_in_room_ = room_tiles_;
        }
        stream_.send(first, strips, [&] {
            if (first_x_strip == 0 && first == 0 && bias_tiles_ != 0) {
                push_bias(bias_tiles_);
            }
        });
    }

    const linear_schedule& schedule_;
    const Weight& weight_;
    const uint32_t room_, room_tiles_, bias_tiles_;
    uint32_t left_in_room_ = 0;
    Stream<LINEAR_CB_WEIGHT, LINEAR_SEMAPHORES_WEIGHT, WeightSender> stream_;
};

template <typename X>
class XSender {
public:
    XSender(const linear_schedule& schedule, const linear_x_args& args, const X& x)
        : schedule_(schedule), x_(x), stream_(args.x, args.team, schedule.x_ring, *this) {}

    void send_group(uint32_t first) {
        send_group(first, [](uint32_t) {});
    }

    // `sent(blocks)` follows each send, with the number of blocks that it makes possible.
    template <typename Sent>
    void send_group(uint32_t first, Sent sent) {
        const uint32_t strips = tw::least(schedule_.group_strips, schedule_.x_strips - first);
        const uint32_t sends = schedule_.x_is_held ? 1 : schedule_.weight_strips;
        for (uint32_t send = 0; send < sends; ++send) {
            stream_.send(first, strips, [] {});
            sent(schedule_.x_is_held ? strips * schedule_.weight_strips : 1);
        }
    }

    void read(const tw::Share& share, uint32_t address) const {
        share.read(x_, get_tile_size(LINEAR_CB_X), address, 0, share.steps());
    }

    bool is_padded() const { return schedule_.last_step_depth != tw::tile_side; }

    void clean(uint32_t tile) const {
        tw::start_clearing<get_tile_size(LINEAR_CB_X)>(tile, tw::tile_side, schedule_.last_step_depth);
    }

private:
    const linear_schedule& schedule_;
    const X& x_;
    Stream<LINEAR_CB_X, LINEAR_SEMAPHORES_X, XSender> stream_;
};

}  // namespace linear
