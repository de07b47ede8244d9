// The statistics exchange: each core of a group gives its partial moments (moments.h) to all, itself included. Every
// core then merges them, so there is one trip over the NoC and no root. For a data-movement kernel.
#pragma once

#include <cstdint>

#include "api/dataflow/dataflow_api.h"

namespace tw {

// `gathered_cb` has the same address on all members and room for two rounds, of fp32 tiles that hold eight partials
// each. That and two semaphores, from `first_semaphore`, are enough: a core cannot be two rounds ahead of a peer, since
// it needs that peer's partial to finish a round. If the compute kernel makes a partial before it has popped the round
// before, that takes room for three.
class Exchange {
public:
    static constexpr uint32_t partial_bytes = 512, partials_per_tile = 8, most_members = 140;

    // The members' virtual coordinates are runtime arguments from `first_arg`: x << 8 | y, two to a word, low half
    // first.
    Exchange(uint32_t partial_cb, uint32_t gathered_cb, uint32_t first_semaphore, uint32_t members, uint32_t member,
             uint32_t first_arg)
        : partial_cb_(partial_cb),
          gathered_cb_(gathered_cb),
          first_semaphore_(first_semaphore),
          members_(members),
          member_(member),
          first_arg_(first_arg) {}

    // Pops a tile that starts with this core's partial, and pushes the tiles that hold every member's, in order.
    // Call noc_async_atomic_barrier() before the kernel returns.
    void run() {
        run([] { return false; });
    }

    // Until the partial is ready, calls `meanwhile` for as long as that returns true.
    template <typename Work>
    void run(Work meanwhile) {
        const uint32_t tiles = (members_ + partials_per_tile - 1) / partials_per_tile;
        const uint32_t arrivals = get_semaphore(first_semaphore_ + round_ % 2);
        if (round_ == 0) {
            find_peers();
        }
        cb_reserve_back(gathered_cb_, tiles);
        const uint32_t slot = get_write_ptr(gathered_cb_) + member_ * partial_bytes;
        while (!cb_pages_available_at_front(partial_cb_, 1) && meanwhile()) {
        }
        cb_wait_front(partial_cb_, 1);
        const uint32_t partial = get_read_ptr(partial_cb_);
        for_each_member([&](uint64_t core) { noc_async_write<partial_bytes>(partial, core | slot, partial_bytes); });
        noc_async_write_barrier();
        for_each_member([&](uint64_t core) { noc_semaphore_inc(core | arrivals, 1); });
        cb_pop_front(partial_cb_, 1);
        noc_semaphore_wait_min(reinterpret_cast<volatile tt_l1_ptr uint32_t*>(arrivals), (round_ / 2 + 1) * members_);
        cb_push_back(gathered_cb_, tiles);
        ++round_;
    }

private:
    // Each starts with another member, so that they do not all send to one at once, and ends with itself, the nearest.
    void find_peers() {
        for (uint32_t i = 0, peer = member_; i < members_; ++i) {
            peer = peer + 1 == members_ ? 0 : peer + 1;
            const uint32_t place = get_arg_val<uint32_t>(first_arg_ + peer / 2) >> peer % 2 * 16;
            peers_[i] = get_noc_addr(place >> 8 & 0xFF, place & 0xFF, 0) >> 32;
        }
    }

    template <typename Send>
    void for_each_member(Send send) const {
        for (const uint16_t* peer = peers_; peer < peers_ + members_; ++peer) {
            send(uint64_t{*peer} << 32);
        }
    }

    uint32_t partial_cb_, gathered_cb_, first_semaphore_, members_, member_, first_arg_, round_ = 0;
    uint16_t peers_[most_members];  // the upper words of their NoC addresses
};

}  // namespace tw
