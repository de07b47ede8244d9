// One of several flows that start together. Everything about it is a runtime argument, as it was when measured:
// reads, channel, count, bytes, the remote end's coordinates and address, the step between addresses, how many peers
// there are, then their coordinates.
#include "timed.h"

void kernel_main() {
    const uint32_t reads = arg(0), channel = arg(1), count = arg(2), bytes = arg(3), step = arg(7), peers = arg(8);
    const uint32_t local = get_write_ptr(0);
    uint64_t remote = get_noc_addr(arg(4), arg(5), arg(6) ? arg(6) : local);
    for (uint32_t peer = 0; peer < peers; ++peer) {
        noc_semaphore_inc(get_noc_addr(arg(9 + 2 * peer), arg(10 + 2 * peer), get_semaphore(0)), 1);
    }
    noc_async_atomic_barrier();
    noc_semaphore_wait_min(words_at(get_semaphore(0)), peers);
    time_from(wall_clock(), [&] {
        for (uint32_t i = 0; i < count; ++i, remote += step) {
            if (reads) {
                noc_async_read(remote, local, bytes);
            } else {
                noc_async_write(local, remote, bytes, noc_index, channel);
            }
        }
        reads ? barrier<true>() : barrier<false>();
    });
}
