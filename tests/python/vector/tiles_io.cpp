// Reads a tensor's tiles into CB 0, three for each tile of CB 16 that it writes to another.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    constexpr auto input_args = TensorAccessorArgs<0>();
    constexpr auto output_args = TensorAccessorArgs<input_args.next_compile_time_args_offset()>();
    const auto input = TensorAccessor(input_args, get_arg_val<uint32_t>(0));
    const auto output = TensorAccessor(output_args, get_arg_val<uint32_t>(1));
    for (uint32_t set = 0; set < get_arg_val<uint32_t>(2); ++set) {
        cb_reserve_back(0, 3);
        for (uint32_t i = 0; i < 3; ++i) {
            noc_async_read_page(3 * set + i, input, get_write_ptr(0) + i * get_tile_size(0));
        }
        noc_async_read_barrier();
        cb_push_back(0, 3);
        cb_wait_front(16, 1);
        noc_async_write_page(set, output, get_read_ptr(16));
        noc_async_write_barrier();
        cb_pop_front(16, 1);
    }
}
