// Fills CBs 0 and 1 from two tensors, then drains CB 16 into a third. Each holds its whole tensor.
template <typename Args>
void fill(uint32_t cb, Args args, uint32_t address) {
    const auto tensor = TensorAccessor(args, address);
    const uint32_t pages = get_local_cb_interface(cb).fifo_num_pages;
    cb_reserve_back(cb, pages);
    for (uint32_t page = 0; page < pages; ++page) {
        noc_async_read_page(page, tensor, get_write_ptr(cb) + page * tensor.get_aligned_page_size());
    }
    noc_async_read_barrier();
    cb_push_back(cb, pages);
}

void kernel_main() {
    fill(0, TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0));
    fill(1, TensorAccessorArgs<2>(), get_common_arg_val<uint32_t>(1));
    const auto out = TensorAccessor(TensorAccessorArgs<4>(), get_common_arg_val<uint32_t>(2));
    const uint32_t pages = get_local_cb_interface(16).fifo_num_pages;
    cb_wait_front(16, pages);
    for (uint32_t page = 0; page < pages; ++page) {
        noc_async_write_page(page, out, get_read_ptr(16) + page * out.get_aligned_page_size());
    }
    noc_async_write_barrier();
    cb_pop_front(16, pages);
}
