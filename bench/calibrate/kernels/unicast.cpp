// Transfers to or from each of a list of cores in turn, then one barrier.
// Compile-time arguments: reads, stateful. Runtime arguments: how many cores, then their coordinates.
#include "timed.h"

constexpr bool reads = get_compile_time_arg_val(0), stateful = get_compile_time_arg_val(1);

template <uint32_t cycles>
FORCE_INLINE void pause() {
    asm volatile(".rept %0; nop; .endr" : : "n"(cycles));
}

template <uint32_t bytes>
FORCE_INLINE void transfer(uint64_t remote, uint32_t local, uint32_t count) {
    constexpr bool with_state = stateful && bytes <= NOC_MAX_BURST_SIZE;
    if constexpr (with_state && reads) {
        noc_async_read_one_packet_set_state(remote, bytes);
    } else if constexpr (with_state) {
        noc_async_write_one_packet_set_state(remote, bytes);
    }
    for (uint32_t i = 0; !reads && i < count; ++i) {
        if constexpr (with_state) {
            noc_async_write_one_packet_with_state(local, remote);
        } else {
            noc_async_write(local, remote, bytes);
        }
    }
    for (uint32_t left = count; reads;) {
        if constexpr (with_state) {
            noc_async_read_one_packet_with_state(remote, local);
        } else {
            noc_async_read(remote, local, bytes);
        }
        if (--left == 0) {
            break;
        }
        // The measured loop took 34 cycles a read in either form, which is more than the calls take. Its first turn was
        // shorter.
        pause<with_state ? 6 : 3>();
        if (left != count - 1) {
            pause<8>();
        }
    }
}

void kernel_main() {
    with_constant_size([](auto bytes) {
        const uint32_t local = get_write_ptr(0), count = transfer_count(), targets = arg(0);
        time_by_zone([&] {
            for (uint32_t target = 0; target < targets; ++target) {
                transfer<bytes>(get_noc_addr(arg(1 + 2 * target), arg(2 + 2 * target), local + bytes), local, count);
            }
            barrier<reads>();
        });
    });
}
