// Increments, each with its barrier. Runtime arguments: the target's coordinates.
#include "timed.h"

void kernel_main() {
    const uint64_t semaphore = get_noc_addr(arg(0), arg(1), get_semaphore(0));
    const uint32_t count = transfer_count();
    time_by_zone([&] {
        for (uint32_t i = 0; i < count; ++i) {
            noc_semaphore_inc(semaphore, 1);
            noc_async_atomic_barrier();
        }
    });
}
