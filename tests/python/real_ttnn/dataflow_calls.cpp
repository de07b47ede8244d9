// Repeats one use of the dataflow API, with small transfers so that the calls set the pace. CB 0 is scratch.
// Runtime arguments: the number of a CASE, how many rounds, a length, another core's coordinates, and the addresses of
// a tensor in DRAM and of one in L1. Compile-time arguments: their accessors.
#include "api/dataflow/dataflow_api.h"

#define CASE(name, before, round)               \
    case __COUNTER__ - first_case:              \
        before;                                 \
        for (uint32_t r = 0; r < rounds; ++r) { \
            round;                              \
        }                                       \
        break;

void kernel_main() {
    constexpr auto dram_args = TensorAccessorArgs<0>();
    constexpr auto l1_args = TensorAccessorArgs<dram_args.next_compile_time_args_offset()>();
    const uint32_t rounds = get_arg_val<uint32_t>(1), length = get_arg_val<uint32_t>(2), here = get_write_ptr(0);
    const uint32_t x = get_arg_val<uint32_t>(3), y = get_arg_val<uint32_t>(4);
    const auto in_dram = TensorAccessor(dram_args, get_arg_val<uint32_t>(5), 64);
    const auto in_l1 = TensorAccessor(l1_args, get_arg_val<uint32_t>(6), 64);
    const uint64_t there = get_noc_addr(x, y, here), flag = get_noc_addr(x, y, get_semaphore(0));
    const uint64_t rectangle = get_noc_multicast_addr(x, y, x, y, here);
    auto *const own_flag = reinterpret_cast<volatile tt_l1_ptr uint32_t *>(get_semaphore(0));
    constexpr uint32_t first_case = __COUNTER__ + 1;
    // clang-format off
    switch (get_arg_val<uint32_t>(0)) {
        CASE(read, , noc_async_read(there + 64 * r, here, 64))
        CASE(read_any_length, , noc_async_read(there + 64 * r, here, length))
        CASE(read_packet, , noc_async_read_one_packet(there + 64 * r, here, 64))
        CASE(read_with_state, noc_async_read_one_packet_set_state(there, 64), noc_async_read_one_packet_with_state(here + 64 * r, here))
        CASE(read_dram_page, , noc_async_read_page(r, in_dram, here))
        CASE(read_l1_page, , noc_async_read_page(r, in_l1, here))
        CASE(read_and_wait, , noc_async_read(there, here, 64); noc_async_read_barrier())
        CASE(write, , noc_async_write(here, there + 64 * r, 64))
        CASE(write_any_length, , noc_async_write(here, there + 64 * r, length))
        CASE(write_packet, , noc_async_write_one_packet(here, there + 64 * r, 64))
        CASE(write_with_state, noc_async_write_one_packet_set_state(there, 64), noc_async_write_one_packet_with_state(here, here + 64 * r))
        CASE(write_dram_page, , noc_async_write_page(r, in_dram, here))
        CASE(write_l1_page, , noc_async_write_page(r, in_l1, here))
        CASE(write_and_wait, , noc_async_write(here, there, 64); noc_async_write_barrier())
        CASE(write_and_flush, , noc_async_write(here, there, 64); noc_async_writes_flushed())
        CASE(multicast_and_wait, , noc_async_write_multicast(here, rectangle, 64, 1); noc_async_write_barrier())
        CASE(increment, , noc_semaphore_inc(flag, 1))
        CASE(increment_and_wait, , noc_semaphore_inc(flag, 1); noc_async_atomic_barrier())
        CASE(idle_barrier, , noc_async_read_barrier())
        CASE(idle_semaphore, , noc_semaphore_wait(own_flag, 0))
        CASE(cb_calls, , cb_reserve_back(1, 1); cb_push_back(1, 1); cb_wait_front(1, 1); cb_pop_front(1, 1))
    }
    // clang-format on
    noc_async_full_barrier();
}
