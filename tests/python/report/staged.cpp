// Three stages of known length, each in a zone: reads from DRAM, a delay loop, and one increment of core (1,0).
// Runtime arguments: the tensor's address, reads, turns of the delay. The zones' names are the macro NAME's.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    auto *arrived = reinterpret_cast<volatile tt_l1_ptr uint32_t *>(get_semaphore(0));
    if (get_absolute_logical_x() == 1) {
        noc_semaphore_wait(arrived, 1);
        return;
    }
    DeviceZoneScopedN(NAME);
    const auto tensor = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(0));
    for (uint32_t read = get_arg_val<uint32_t>(1); read; --read) {
        noc_async_read_page(0, tensor, get_write_ptr(0) + read % 64 * 4096);  // the read </script><img src=x> é
    }
    noc_async_read_barrier();
    for (uint32_t pass = 0; pass < 2; ++pass) {
        DeviceZoneScopedN("delay");
        uint32_t turns = get_arg_val<uint32_t>(2);
        asm volatile("1: addi %0, %0, -1; bnez %0, 1b" : "+r"(turns));
    }
    noc_semaphore_inc(get_noc_addr(2, 2, get_semaphore(0)), get_arg_val<uint32_t>(3));  // the signal
    noc_async_atomic_barrier();
}
