// Each round clears its flag, tells the sender and waits for the flag. Runtime arguments: the sender's coordinates.
#include "timed.h"

void kernel_main() {
    const uint64_t ready = get_noc_addr(arg(0), arg(1), get_semaphore(0));
    volatile tt_l1_ptr uint32_t *flag = words_at(get_semaphore(1));
    const uint32_t rounds = transfer_count();
    time_by_zone([&] {
        for (uint32_t round = 0; round < rounds; ++round) {
            noc_semaphore_set(flag, 0);
            noc_semaphore_inc(ready, 1);
            noc_semaphore_wait(flag, 1);
        }
    });
    noc_async_atomic_barrier();
}
