// Multicasts to one rectangle, then one barrier. If linked, all but the last are.
// Compile-time arguments: linked, loopback. Runtime arguments: the rectangle, its receivers.
#include "timed.h"

constexpr bool linked = get_compile_time_arg_val(0), loopback = get_compile_time_arg_val(1);

void kernel_main() {
    with_constant_size([](auto bytes) {
        const uint32_t source = get_write_ptr(0), count = transfer_count(), receivers = arg(4);
        const uint64_t rectangle = rectangle_at(source + bytes);
        time_by_zone([&] {
            for (uint32_t i = 1; i < count; ++i) {
                multicast<loopback>(source, rectangle, bytes, receivers, linked);
            }
            multicast<loopback>(source, rectangle, bytes, receivers, false);
            noc_async_write_barrier();
        });
    });
}
