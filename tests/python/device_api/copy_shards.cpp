// Copies a sharded tensor to an interleaved one, a shard at a time.
template <typename Accessor>
uint32_t count_shards(const Accessor &accessor) {
    static_assert(Accessor::DSpec::tensor_shape_static);
    constexpr uint32_t shards = accessor.dspec().num_shards();
    return shards;
}

void kernel_main() {
    constexpr auto in_args = TensorAccessorArgs<0>();
    constexpr auto out_args = TensorAccessorArgs<in_args.next_compile_time_args_offset()>();
    const auto in = TensorAccessor(in_args, get_common_arg_val<uint32_t>(0));
    const auto out = TensorAccessor(out_args, get_common_arg_val<uint32_t>(1));
    cb_reserve_back(0, 1);
    for (uint32_t shard = 0; shard < count_shards(in); ++shard) {
        const uint64_t start = in.get_shard_noc_addr(shard);
        bool is_first = true;
        for (const auto &page : in.shard_pages(shard)) {
            if (is_first && page.noc_addr() != start) {
                return;
            }
            is_first = false;
            noc_async_read(page.noc_addr(), get_write_ptr(0), in.get_aligned_page_size());
            noc_async_read_barrier();
            noc_async_write_page(page.page_id(), out, get_write_ptr(0));
            noc_async_write_barrier();
        }
    }
}
