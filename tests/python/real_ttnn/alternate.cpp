// Reads a row into CB 0 and CB 1 by turns, for long enough to be translated. Its last read is moved on by an offset.
// Common runtime: source address, rounds, offset.
#include "api/dataflow/dataflow_api.h"

constexpr uint32_t ROW_BYTES = 64;

void kernel_main() {
    const auto source = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0));
    const uint32_t rounds = get_common_arg_val<uint32_t>(1), offset = get_common_arg_val<uint32_t>(2);
    for (uint32_t round = 1; round <= rounds; ++round) {
        const uint32_t page = get_write_ptr(round % 2) + (round == rounds ? offset : 0);
        noc_async_read(source.get_noc_addr(0), page, ROW_BYTES);
        noc_async_read_barrier();
    }
}
