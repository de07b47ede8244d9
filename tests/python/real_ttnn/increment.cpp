// Adds one to each word of a row of one tensor into another, and then ends in the way that it is told.
// Common runtime: source address, target address, ending. Runtime: the row.
#include "api/dataflow/dataflow_api.h"
#include "api/debug/dprint.h"

constexpr uint32_t ROW_BYTES = 64;
enum Ending : uint32_t { WELL, DEADLOCK, NEVER, WILD_STORE, UNMODELLED, UNFINISHED };

void kernel_main() {
    constexpr auto args = TensorAccessorArgs<0>();
    const auto source = TensorAccessor(args, get_common_arg_val<uint32_t>(0));
    const auto target = TensorAccessor(args, get_common_arg_val<uint32_t>(1));
    const uint32_t row = get_arg_val<uint32_t>(0);
    auto *words = reinterpret_cast<volatile tt_l1_ptr uint32_t *>(get_write_ptr(0));

    cb_reserve_back(0, 1);
    noc_async_read(source.get_noc_addr(row), get_write_ptr(0), ROW_BYTES);
    noc_async_read_barrier();
    for (uint32_t i = 0; i < ROW_BYTES / 4; ++i) {
        words[i] += 1;
    }
    noc_async_write(get_write_ptr(0), target.get_noc_addr(row), ROW_BYTES);
    noc_async_write_barrier();
    DPRINT("row {} starts with {}\n", row, uint32_t(words[0]));

    const uint32_t ending = get_common_arg_val<uint32_t>(2);
    if (ending == DEADLOCK) {
        cb_wait_front(0, 1);  // waits
    }
    while (ending == NEVER) {
        words[0] += 1;
    }
    if (ending == WILD_STORE) {
        *reinterpret_cast<volatile uint32_t *>(0x70000000) = 1;
    }
    if (ending == UNMODELLED) {
        asm volatile(".word 0x30200073");  // mret
    }
    if (ending == UNFINISHED) {
        noc_async_read(source.get_noc_addr(0), get_write_ptr(0), ROW_BYTES);  // has no barrier
    }
}
