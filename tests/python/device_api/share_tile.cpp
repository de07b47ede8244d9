// The first of a row of cores multicasts a tile to the others, and each writes it to its own page.
#include "api/dataflow/circular_buffer.h"
#include "api/dataflow/noc_semaphore.h"
#include "api/tensor/noc_traits.h"

void kernel_main() {
    constexpr auto in_args = TensorAccessorArgs<0>();
    constexpr auto out_args = TensorAccessorArgs<in_args.next_compile_time_args_offset()>();
    const auto in = TensorAccessor(in_args, get_common_arg_val<uint32_t>(0));
    const auto out = TensorAccessor(out_args, get_common_arg_val<uint32_t>(1));
    const uint32_t others = get_common_arg_val<uint32_t>(2), column = get_absolute_logical_x();
    const uint32_t x = my_x[0] - column, y = my_y[0], bytes = in.get_aligned_page_size();
    const Noc noc;
    CircularBuffer tile(0);
    Semaphore<> ready(0), arrived(1);

    tile.reserve_back(1);
    if (column == 0) {
        noc.async_read(in, tile, bytes, {}, {});
        noc.async_read_barrier();
        ready.down(others);
        noc.async_write_multicast(use<CircularBuffer::AddrSelector::WRITE_PTR>(tile), tile, bytes, others, {},
                                  {.noc_x_start = x, .noc_y_start = y, .noc_x_end = x + others, .noc_y_end = y});
        noc.async_write_barrier();
        arrived.set(VALID);
        arrived.set_multicast(noc, x, y, x + others, y, others);
    } else {
        ready.up(noc, x, y, 1);
        arrived.wait(VALID);
    }
    tile.push_back(1);
    tile.wait_front(1);
    noc.async_write(tile, out, bytes, {}, {.page_id = column});
    noc.async_full_barrier();
    tile.pop_front(1);
}
