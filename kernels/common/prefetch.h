// Fills a Prefetch: reads into this core's part of the room the tiles of a weight that it will hand out in `linear`.
// It needs no CB and no semaphore, so any data movement kernel can use it while it has nothing else to do.
#pragma once

#include "common/arguments.h"
#include "common/strips.h"

namespace tw {

// Goes a share at a time, so that a kernel can fill its waits with it. Uses transaction ids 1 and 2.
template <typename Tensor>
class Prefetcher {
public:
    // `weight` is a TensorAccessor and `room` the address of the room.
    Prefetcher(const Tensor& weight, uint32_t tile_bytes, uint32_t room, const tw_prefetch_part& part)
        : weight_(weight),
          part_(part),
          share_(part_.strips, 0),
          tile_bytes_(tile_bytes),
          room_(room),
          left_(part.tiles) {}
    Prefetcher(const Prefetcher&) = delete;

    // Starts the next share unless two are in flight, as more would queue in the NoC ahead of other transfers. Never
    // waits, and returns false if there was nothing left to read.
    bool step() {
        if (left_ == 0) {
            return false;
        }
        if (ncrisc_noc_read_with_transaction_id_flushed(noc_index, transaction_)) {
            noc_async_read_set_trid(transaction_);
            read_share();
            noc_async_read_set_trid(0);
            transaction_ = 3 - transaction_;
        }
        return true;
    }

    // Returns when all tiles have landed.
    void finish() {
        while (left_ != 0) {
            read_share();
        }
        noc_async_read_barrier();
    }

private:
    [[gnu::noinline]] void read_share() {
        const uint32_t address = room_ + (part_.tiles - left_) * tile_bytes_;
        share_.read(weight_, tile_bytes_, address, 0, share_.take_from(left_));
        share_.advance();
    }

    const Tensor weight_;
    const tw_prefetch_part part_;
    Share share_;
    const uint32_t tile_bytes_, room_;
    uint32_t left_, transaction_ = 1;
};

struct NoPrefetcher {
    static bool step() { return false; }
    static void finish() {}
};

// For a kernel that a planner gave to tw_pass_prefetch when it had this many tensors and core arguments.
template <uint32_t tensors>
inline auto prefetcher(uint32_t words) {
    constexpr uint32_t tile_bytes = accessor_args<tensors>().get_aligned_page_size();
    if constexpr (tile_bytes != 0) {
        return Prefetcher(tensor<tensors>(), tile_bytes, address<tensors + 1>(), core_args<tw_prefetch_part>(words));
    } else {
        return NoPrefetcher();
    }
}

// These two do it all at once.
template <typename Tensor>
inline void prefetch(const Tensor& weight, uint32_t tile_bytes, uint32_t room, const tw_prefetch_part& part) {
    Prefetcher(weight, tile_bytes, room, part).finish();
}

template <uint32_t tensors>
inline void prefetch(uint32_t words) {
    prefetcher<tensors>(words).finish();
}

}  // namespace tw
