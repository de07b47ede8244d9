// Moves pages of an interleaved buffer, then one barrier. The cores meet first, by polling the first one's semaphore.
// Compile-time arguments: reads, the pages to cycle over (0 to stay on one), the accessor.
// Runtime arguments: the buffer's address, the first page, how many cores there are, the first one's coordinates.
#include "timed.h"

constexpr bool reads = get_compile_time_arg_val(0);
constexpr uint32_t cycle = get_compile_time_arg_val(1);

static void meet() {
    const uint64_t arrivals = get_noc_addr(arg(3), arg(4), get_semaphore(0));
    const uint32_t cores = arg(2), copy = get_write_ptr(1);
    noc_semaphore_inc(arrivals, 1);
    noc_async_atomic_barrier();
    do {
        noc_async_read(arrivals, copy, sizeof(uint32_t));
        noc_async_read_barrier();
    } while (*words_at(copy) < cores);
}

void kernel_main() {
    with_constant_size([](auto bytes) {
        const auto buffer = TensorAccessor(TensorAccessorArgs<2>(), arg(0), bytes);
        const uint32_t local = get_write_ptr(0), count = transfer_count(), first = arg(1);
        meet();
        time_by_zone([&] {
            for (uint32_t i = 0; i < count; ++i) {
                const uint32_t page = cycle ? (first + i) % (cycle ? cycle : 1) : first;
                if constexpr (reads) {
                    noc_async_read_page(page, buffer, local);
                } else {
                    noc_async_write_page(page, buffer, local);
                }
            }
            barrier<reads>();
        });
    });
}
