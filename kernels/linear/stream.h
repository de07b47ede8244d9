// Brings an operand's strips into a CB on every core of a team, reading each tile once.
//
// Each sender reads its share of a chunk, two chunks ahead, and passes it on with its count of chunks behind it.
// Members tell the senders of each segment that they have room for; the first lap of the ring needs no such word.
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

    // Pushes `chunks` chunks, beginning with a strip. `meanwhile` runs once the first reads are under way.
    template <typename Work>
    void send(uint32_t first_strip, uint32_t chunks, Work meanwhile) {
        Cursor reading{{strips_, first_strip}, slot_}, sending = reading;
        for (uint32_t done = 0; done < chunks;) {
            const uint32_t segment = tw::least(ring_.segment_chunks, chunks - done);
            open(segment);
            for (uint32_t i = 0; i < tw::least(segment, ahead) && is_sender(); ++i) {
                read(reading, pushed_ + i);
            }
            if (done == 0) {
                meanwhile();
            }
            for (uint32_t left = segment; left != 0; --left) {
                if (is_sender()) {
                    pass_on(sending);
                    if (left > ahead) {
                        read(reading, pushed_ + ahead);
                    }
                }
                push();
            }
            done += segment;
        }
        slot_ = sending.slot;
        noc_async_read_set_trid(0);
    }

private:
    static constexpr uint32_t tile_bytes = get_tile_size(cb), ahead = 2;

    struct Cursor {
        tw::Share share;
        uint32_t slot;
    };

    static uint32_t room_count() { return get_semaphore(first_semaphore); }
    static uint32_t chunk_count(uint32_t sender) { return get_semaphore(first_semaphore + 1 + sender); }
    static auto word(uint32_t address) { return reinterpret_cast<volatile tt_l1_ptr uint32_t*>(address); }
    static uint64_t on(uint32_t core, uint32_t address) { return get_noc_addr(core & 255, core >> 8, address); }
    static uint32_t transaction(uint32_t chunk) { return 1 + chunk % ahead; }

    bool is_sender() const { return team_.place < team_.senders; }

    uint32_t address_of(const Cursor& cursor) const {
        return base_ + (cursor.slot * ring_.chunk_tiles + cursor.share.tiles_before()) * tile_bytes;
    }

    void advance(Cursor& cursor) const {
        cursor.share.advance();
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
    void open(uint32_t segment) {
        cb_reserve_back(cb, segment * ring_.chunk_tiles);
        if (pushed_ + segment > ring_.chunks) {
            for_other_senders([&](uint32_t sender) { noc_semaphore_inc(on(team_.sender[sender], room_count()), 1); });
            reports_due_ += team_.size - 1;
        }
    }

    void read(Cursor& cursor, uint32_t chunk) {
        noc_async_read_set_trid(transaction(chunk));
        source_.read(cursor.share, address_of(cursor));
        advance(cursor);
    }

    void pass_on(Cursor& cursor) {
        const uint32_t address = address_of(cursor), tiles = cursor.share.tiles();
        noc_async_read_barrier_with_trid(transaction(pushed_));
        if (source_.is_padded() && cursor.share.has_last_step()) {
            for (uint32_t tile = tiles - cursor.share.width(); tile < tiles; ++tile) {
                source_.clean(address + tile * tile_bytes);
            }
            noc_async_read_barrier();
        }
        if (team_.size > 1) {
            noc_semaphore_wait_min(word(room_count()), reports_due_);
            write(address, tiles * tile_bytes);
        }
        advance(cursor);
    }

    void write(uint32_t address, uint32_t bytes) const {
        const uint32_t count = chunk_count(team_.place);
        noc_semaphore_set(word(count), pushed_ + 1);
        if (team_.is_rectangle) {
            const uint64_t team =
                get_noc_multicast_addr(team_.start & 255, team_.start >> 8, team_.end & 255, team_.end >> 8, 0);
            if (bytes != 0) {
                noc_async_write_multicast(address, team | address, bytes, team_.size - 1, /*linked=*/true);
            }
            noc_semaphore_set_multicast(count, team | count, team_.size - 1);
            return;
        }
        for_other_senders([&](uint32_t sender) {
            if (bytes != 0) {
                noc_async_write(address, on(team_.sender[sender], address), bytes);
            }
            noc_semaphore_set_remote(count, on(team_.sender[sender], count));
        });
    }

    void push() {
        ++pushed_;
        for_other_senders([&](uint32_t sender) { noc_semaphore_wait_min(word(chunk_count(sender)), pushed_); });
        if (is_sender()) {
            noc_async_writes_flushed();
        }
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
