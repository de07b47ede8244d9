// Each round waits for every receiver, then multicasts the data and a flag, linked until the very last.
// Compile-time argument: loopback. Runtime arguments: the rectangle, its receivers.
#include "timed.h"

constexpr bool loopback = get_compile_time_arg_val(0);

void kernel_main() {
    with_constant_size([](auto bytes) {
        const uint32_t data = get_write_ptr(0), valid = get_write_ptr(1), rounds = transfer_count(), receivers = arg(4);
        const uint64_t targets = rectangle_at(data), flags = rectangle_at(get_semaphore(1));
        volatile tt_l1_ptr uint32_t *ready = words_at(get_semaphore(0));
        *words_at(valid) = 1;
        for (uint32_t round = 1; round <= rounds; ++round) {
            noc_semaphore_wait(ready, receivers);
            noc_semaphore_set(ready, 0);
            multicast<loopback>(data, targets, bytes, receivers, true);
            multicast<loopback>(valid, flags, sizeof(uint32_t), receivers, round < rounds);
        }
        noc_async_write_barrier();
    });
}
