// Brings an operand's strips into a CB on every core of a team, reading each tile once.
//
// Each sender reads its share of a chunk, two chunks ahead, and multicasts it with its count of chunks behind it. It
// pushes a chunk when it finds that the other shares have come, so no trip over the NoC holds up the next. Members
// tell the senders of each segment that they have room for, except on the ring's first lap.
#pragma once

#include "common/strips.h"
#include "linear/layout.h"

namespace linear {

// `Source` has `read(share, address)`, and if it `is_padded()`, `clean(address)` for each tile of the last step.
// Both may leave reads in flight.
template <uint32_t cb, uint32_t first_semaphore, typename Source>
class Stream {
public:
    Stream(const tw_strips& strips, const linear_team& team, const linear_ring& ring, Source& source)
        : strips_(strips), team_(team), ring_(ring), source_(source), base_(get_write_ptr(cb)) {}

    // Pushes whole strips. `meanwhile` runs before the first push, but does not hold up the first chunk's other users.
    template <typename Work>
    void send(uint32_t first_strip, uint32_t strips, Work meanwhile) {
        const uint32_t first = pushed_, last = first + strips * ring_.strip_chunks;
        Cursor reading{{strips_, first_strip}, first, slot_}, sending = reading;
        while (pushed_ != last) {
            const uint32_t end = tw::least(pushed_ + ring_.segment_chunks, last);
            open(end);
            if (is_sender()) {
                fetch(reading, sending, end, [&] {
                    if (sending.chunk == first + 1) {
                        meanwhile();
                    }
                });
            } else if (pushed_ == first) {
                meanwhile();
            }
            while (pushed_ != end) {
                push();
            }
        }
        slot_ = sending.slot;
    }

private:
    static constexpr uint32_t tile_bytes = get_tile_size(cb);
    // More would only queue at the banks, where a core's first chunk then waits behind other cores' later ones.
    static constexpr uint32_t most_ahead = 2;

    struct Cursor {
        tw::Share share;
        uint32_t chunk, slot;
    };

    static uint32_t room_count() { return get_semaphore(first_semaphore); }
    static uint32_t chunk_count(uint32_t sender) { return get_semaphore(first_semaphore + 1 + sender); }
    static auto word(uint32_t address) { return reinterpret_cast<volatile tt_l1_ptr uint32_t*>(address); }
    static uint64_t on(uint32_t core, uint32_t address) { return get_noc_addr(core & 255, core >> 8, address); }
    static uint32_t transaction(const Cursor& cursor) { return 1 + cursor.chunk % most_ahead; }

    bool is_sender() const { return team_.place < team_.senders; }

    uint32_t address_of(const Cursor& cursor) const {
        const uint32_t tile = cursor.slot * ring_.chunk_tiles + cursor.share.steps_before() * cursor.share.width();
        return base_ + tile * tile_bytes;
    }

    void advance(Cursor& cursor) const {
        cursor.share.advance();
        ++cursor.chunk;
        cursor.slot = cursor.slot + 1 == ring_.chunks ? 0 : cursor.slot + 1;
    }

    template <typename Action>
    void for_other_senders(Action action) const {
        for (uint32_t sender = 0; sender < team_.senders; ++sender) {
            if (sender != team_.place) {
                action(sender);
            }
        }
    }

    // One count serves all members: none can report the next segment before every sender has sent this one.
    void open(uint32_t end) {
        cb_reserve_back(cb, (end - pushed_) * ring_.chunk_tiles);
        if (end > ring_.chunks) {
            for_other_senders([&](uint32_t sender) { noc_semaphore_inc(on(team_.sender[sender], room_count()), 1); });
            reports_due_ += team_.size - 1;
        }
    }

    template <typename Work>
    void fetch(Cursor& reading, Cursor& sending, uint32_t end, Work passed_on) {
        while (reading.chunk != end && reading.chunk != sending.chunk + most_ahead) {
            read(reading);
        }
        noc_semaphore_wait_min(word(room_count()), reports_due_);
        while (sending.chunk != end) {
            pass_on(sending);
            passed_on();
            if (reading.chunk != end) {
                read(reading);
            }
            while (pushed_ != sending.chunk && has_next_chunk()) {
                push();
            }
        }
        noc_async_read_set_trid(0);
    }

    void read(Cursor& cursor) {
        noc_async_read_set_trid(transaction(cursor));
        source_.read(cursor.share, address_of(cursor));
        advance(cursor);
    }

    void pass_on(Cursor& cursor) {
        const uint32_t address = address_of(cursor), tiles = cursor.share.steps() * cursor.share.width();
        noc_async_read_barrier_with_trid(transaction(cursor));
        if (source_.is_padded() && cursor.share.has_last_step()) {
            for (uint32_t tile = tiles - cursor.share.width(); tile < tiles; ++tile) {
                source_.clean(address + tile * tile_bytes);
            }
            noc_async_read_barrier();
        }
        if (team_.size > 1) {
            write(address, tiles * tile_bytes, cursor.chunk + 1);
        }
        advance(cursor);
    }

    // The flush frees the count's word, and the slot of the chunk before. That is soon enough for the slot, as a
    // segment is at most half of the ring.
    void write(uint32_t address, uint32_t bytes, uint32_t chunks) const {
        const uint32_t count = chunk_count(team_.place);
        noc_async_writes_flushed();
        noc_semaphore_set(word(count), chunks);
        const uint32_t first = team_.sender[0], last = team_.last;
        const uint64_t team = get_noc_multicast_addr(first & 255, first >> 8, last & 255, last >> 8, 0);
        if (bytes != 0) {
            noc_async_write_multicast(address, team | address, bytes, team_.size - 1, /*linked=*/true);
        }
        noc_semaphore_set_multicast(count, team | count, team_.size - 1);
    }

    bool has_next_chunk() const {
        bool has = true;
        invalidate_l1_cache();
        for_other_senders([&](uint32_t sender) { has &= *word(chunk_count(sender)) > pushed_; });
        return has;
    }

    void push() {
        ++pushed_;
        for_other_senders([&](uint32_t sender) { noc_semaphore_wait_min(word(chunk_count(sender)), pushed_); });
        cb_push_back(cb, ring_.chunk_tiles);
    }

    const tw_strips& strips_;
    const linear_team& team_;
    const linear_ring& ring_;
    Source& source_;
    const uint32_t base_;
    uint32_t slot_ = 0, pushed_ = 0, reports_due_ = 0;
};

}  // namespace linear
