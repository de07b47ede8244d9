// A user's kernels around pieces of kernels/common: the row sums of the top left of a bf16 tile.
#ifdef COMPILE_FOR_TRISC

#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/reduce.h"

void kernel_main() {
    compute_kernel_hw_startup(0, 1, 16);
    reduce_init<PoolType::SUM, ReduceDim::REDUCE_ROW>(0, 1, 16);
    cb_wait_front(0, 1);
    cb_wait_front(1, 1);
    tile_regs_acquire();
    reduce_tile<PoolType::SUM, ReduceDim::REDUCE_ROW>(0, 1, 0, 0, 0);
    tile_regs_commit();
    cb_reserve_back(16, 1);
    tile_regs_wait();
    pack_tile(0, 16);
    tile_regs_release();
    cb_push_back(16, 1);
    reduce_uninit();
}

#else

#include "common/tiles.h"

void kernel_main() {
    constexpr uint32_t two = 0x4000;
    constexpr auto in_dram = TensorAccessorArgs<0>();
    cb_reserve_back(0, 1);
    noc_async_read_page(0, TensorAccessor(in_dram, get_common_arg_val<uint32_t>(0)), get_write_ptr(0));
    tw::push_scaler<2>(1, two);
    tw::start_zeroing_padding<2>(get_write_ptr(0), get_common_arg_val<uint32_t>(2), get_common_arg_val<uint32_t>(3));
    noc_async_read_barrier();
    cb_push_back(0, 1);

    cb_wait_front(16, 1);
    noc_async_write_page(0, TensorAccessor(in_dram, get_common_arg_val<uint32_t>(1)), get_read_ptr(16));
    noc_async_write_barrier();
}

#endif
