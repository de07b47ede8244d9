// Adds STEP to each word of a row of one tensor into another, then spins for as many turns as it is told.
// Where asked, the row's first words give way to the addresses of CBs 0, 1 and 2.
// Common runtime: source address, target address, turns, whether to report the CBs. Runtime: the row.
#include "api/dataflow/dataflow_api.h"

constexpr uint32_t ROW_BYTES = 64;

void kernel_main() {
    constexpr auto args = TensorAccessorArgs<0>();
    const auto source = TensorAccessor(args, get_common_arg_val<uint32_t>(0));
    const auto target = TensorAccessor(args, get_common_arg_val<uint32_t>(1));
    const uint32_t row = get_arg_val<uint32_t>(0);
    auto *words = reinterpret_cast<volatile tt_l1_ptr uint32_t *>(get_write_ptr(0));

    noc_async_read(source.get_noc_addr(row), get_write_ptr(0), ROW_BYTES);
    noc_async_read_barrier();
    for (uint32_t i = 0; i < ROW_BYTES / 4; ++i) {
        words[i] += STEP;
    }
    for (uint32_t cb = 0; cb < 3 * get_common_arg_val<uint32_t>(3); ++cb) {
        words[cb] = get_write_ptr(cb);
    }
    noc_async_write(get_write_ptr(0), target.get_noc_addr(row), ROW_BYTES);
    noc_async_write_barrier();

    const uint32_t turns = get_common_arg_val<uint32_t>(2);
    for (uint32_t turn = 0; turn < turns; ++turn) {
        asm volatile("nop");  // spins
    }
}
