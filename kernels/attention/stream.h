// Brings the chunks of keys, or of values, to every member of a team. One member reads each and multicasts it.
#pragma once

#include "attention/operand.h"
#include "common/broadcast.h"

namespace attention {

template <uint32_t index, uint32_t cb, uint32_t first_semaphore>
class Stream {
public:
    Stream(const attention_shape& shape, uint32_t chunk_tiles)
        : others_(shape.team_size - 1), chunk_tiles_(chunk_tiles) {}

    // `meanwhile` runs once the reads are under way.
    template <typename Work>
    void fetch(const Pass& pass, const Span& rows, const Span& columns, Work meanwhile) {
        cb_reserve_back(cb, chunk_tiles_);
        const uint32_t address = get_write_ptr(cb);
        ++chunks_;
        if (team_.is_sender) {
            operand_.start_reading(pass.batch, pass.key_head, rows, columns, address);
            meanwhile();
            finish_reading();
            operand_.clear_padding(rows, columns, address);
            if (others_ > 0) {
                multicast(address, rows.count * columns.count * operand_.tile_bytes);
            }
        } else {
            noc_semaphore_inc(get_noc_addr(team_.sender.x, team_.sender.y, get_semaphore(first_semaphore)), 1);
            meanwhile();
            noc_semaphore_wait_min(tw::semaphore_word(first_semaphore + 1), chunks_);
        }
        cb_push_back(cb, chunk_tiles_);
    }

    static void finish() {
        on_each_noc([](uint32_t noc) { noc_async_write_barrier(noc); });
        noc_async_atomic_barrier();
    }

private:
    // One count serves all members: none can report room for the next chunk before it has this one. Linked packets
    // reserve their path once, but hang the core if its other processor sends on that NoC meanwhile.
    void multicast(uint32_t address, uint32_t bytes) const {
        const uint64_t team = get_noc_multicast_addr(team_.first.x, team_.first.y, team_.last.x, team_.last.y, 0);
        const uint32_t sent = get_semaphore(first_semaphore + 1);
        noc_semaphore_set(tw::semaphore_word(first_semaphore + 1), chunks_);
        noc_semaphore_wait_min(tw::semaphore_word(first_semaphore), chunks_ * others_);
        noc_async_write_multicast(address, team | address, bytes, others_, /*linked=*/!both_nocs);
        noc_semaphore_set_multicast(sent, team | sent, others_);
        noc_async_writes_flushed();
    }

    const Operand<index, cb> operand_;
    const attention_team team_ = tw::core_args<attention_team>(tw::words_in<attention_share>);
    const uint32_t others_, chunk_tiles_;
    uint32_t chunks_ = 0;
};

}  // namespace attention
