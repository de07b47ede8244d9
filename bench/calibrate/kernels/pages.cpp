// Moves pages of an interleaved buffer, then one barrier. The cores meet first, by polling the first one's semaphore.
// Compile-time arguments: reads, the pages to cycle over (0 to stay on one), the accessor.
// Runtime arguments: the buffer's address, the first page, how many cores there are, the first one's coordinates.
#include "timed.h"

constexpr bool reads = get_compile_time_arg_val(0);
constexpr uint32_t cycle = get_compile_time_arg_val(1);
constexpr bool in_dram = TensorAccessorArgs<2>::is_dram;
// The vendor's compiler drops the accessor's division where it sees that each page has a bank of its own.
constexpr bool needs_division = cycle > (in_dram ? NUM_DRAM_BANKS : NUM_L1_BANKS);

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
        const uint32_t local = get_write_ptr(0), count = transfer_count(), address = arg(0), first = arg(1);
        const auto place_of = [&](uint32_t page) {
            return needs_division ? buffer.get_noc_addr(page) : get_noc_addr_from_bank_id<in_dram>(page, address);
        };
        meet();
        time_by_zone([&] {
            const uint64_t first_place = cycle ? 0 : place_of(arg(1));
            for (uint32_t page = first; page != first + count; ++page) {
                const uint64_t remote = cycle ? place_of(page % (cycle ? cycle : 1)) : first_place;
                if constexpr (reads) {
                    noc_async_read(remote, local, bytes);
                } else {
                    noc_async_write(local, remote, bytes);
                }
            }
            barrier<reads>();
        });
    });
}
