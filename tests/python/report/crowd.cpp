// Each core moves 2 KiB sixteen times. Runtime arguments: 1 to multicast or 0 to read, the corners of the rectangle
// (the first is the core that is read), and how many cores receive a multicast.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    const auto arg = [](int index) { return get_arg_val<uint32_t>(index); };
    const uint32_t source = get_write_ptr(0), target = source + 2048 * (1 + get_absolute_logical_x());
    for (uint32_t i = 0; i < 16; ++i) {
        if (arg(0)) {
            noc_async_write_multicast(source, get_noc_multicast_addr(arg(1), arg(2), arg(3), arg(4), target), 2048,
                                      arg(5));
        } else {
            noc_async_read(get_noc_addr(arg(1), arg(2), source), target, 2048);
        }
    }
    noc_async_full_barrier();
}
