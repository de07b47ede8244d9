// Fills a Prefetch: reads into this core's part of the room the tiles of a weight that it will hand out in `linear`.
// It needs no CB and no semaphore, so any data movement kernel can call it once its own reads are done.
#pragma once

#include "common/arguments.h"
#include "common/strips.h"

namespace tw {

// `weight` is a TensorAccessor and `room` the address of the room. Returns when the tiles have landed.
template <typename Tensor>
inline void prefetch(const Tensor& weight, uint32_t tile_bytes, uint32_t room, const tw_prefetch_part& part) {
    if (part.tiles == 0) {
        return;
    }
    Share share(part.strips, 0);
    for (uint32_t left = part.tiles; left != 0; share.advance()) {
        const uint32_t address = room + (part.tiles - left) * tile_bytes;
        share.read(weight, tile_bytes, address, 0, share.take_from(left));
    }
    noc_async_read_barrier();
}

// The same, for a kernel that a planner gave to tw_pass_prefetch when it had this many tensors and core arguments.
template <uint32_t tensors>
inline void prefetch(uint32_t words) {
    constexpr uint32_t tile_bytes = accessor_args<tensors>().get_aligned_page_size();
    if constexpr (tile_bytes != 0) {
        prefetch(tensor<tensors>(), tile_bytes, address<tensors + 1>(), core_args<tw_prefetch_part>(words));
    }
}

}  // namespace tw
