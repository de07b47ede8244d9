// Where a tensor's description lies among a kernel's arguments. Its first word has flags. The fields follow in a fixed
// order, each among the compile-time arguments or, if its flag says so, among the common runtime arguments.
#pragma once

#include "api/compile_time_args.h"
#include "tw_device/dataflow/accessor_limits.h"
#include "tw_device/kernel.h"

template <size_t first, size_t first_common = tensor_accessor::UNKNOWN>
struct TensorAccessorArgs {
    static constexpr uint32_t flags = get_compile_time_arg_val(first);
    static constexpr bool is_sharded = flags & 1, is_dram = flags & 2;
    static constexpr bool rank_is_crta = flags & 4, num_banks_is_crta = flags & 8, tensor_shape_is_crta = flags & 16,
                          shard_shape_is_crta = flags & 32, bank_coords_is_crta = flags & 64,
                          page_size_is_crta = flags & 128;
    static constexpr uint32_t contiguous_bit = 1U << 31;

    // Where each field starts, if it is a compile-time one.
    static constexpr uint32_t rank_at = first + 1 + !page_size_is_crta;
    static constexpr uint32_t banks_at = rank_at + (is_sharded && !rank_is_crta);
    static constexpr uint32_t tensor_at = banks_at + (is_sharded && !num_banks_is_crta);
    static_assert(tensor_at <= TW_COMPILE_TIME_ARG_COUNT,
                  "the launch gives fewer compile-time arguments than are read");

    static constexpr uint32_t AlignedPageSize = page_size_is_crta ? 0 : kernel_compile_time_args[first + 1];
    static constexpr uint32_t RankCT = banks_at > rank_at ? kernel_compile_time_args[rank_at] : 0;
    static constexpr uint32_t banks_word = tensor_at > banks_at ? kernel_compile_time_args[banks_at] : 0;
    static constexpr uint32_t NumBanksCT = banks_word & ~contiguous_bit;

    static constexpr uint32_t shard_at = tensor_at + (tensor_shape_is_crta ? 0 : RankCT);
    static constexpr uint32_t cores_at = shard_at + (shard_shape_is_crta ? 0 : RankCT);
    static constexpr uint32_t end_at = cores_at + (bank_coords_is_crta ? 0 : (NumBanksCT + 1) / 2);

    constexpr TensorAccessorArgs() = default;
    constexpr explicit TensorAccessorArgs(uint32_t common_offset) : common_offset_(common_offset) {}

    constexpr uint32_t crta_offset() const {
        return first_common == tensor_accessor::UNKNOWN ? common_offset_ : first_common;
    }

    constexpr uint32_t get_aligned_page_size() const { return page_size_is_crta ? common(0) : AlignedPageSize; }
    constexpr uint32_t get_rank() const { return rank_is_crta ? common(0) : RankCT; }
    constexpr uint32_t get_num_banks() const { return get_banks_word() & ~contiguous_bit; }
    constexpr bool resolve_shard_contiguous() const { return get_banks_word() & contiguous_bit; }

    constexpr uint32_t tensor_pages(uint32_t axis) const {
        return tensor_shape_is_crta ? common(common_tensor_at() + axis) : kernel_compile_time_args[tensor_at + axis];
    }

    constexpr uint32_t shard_pages(uint32_t axis) const {
        return shard_shape_is_crta ? common(common_shard_at() + axis) : kernel_compile_time_args[shard_at + axis];
    }

    // x << 8 | y of an L1 bank's core. In DRAM, x is the bank's number.
    constexpr uint16_t bank_core(uint32_t bank) const {
        const uint32_t pair =
            bank_coords_is_crta ? common(common_cores_at() + bank / 2) : kernel_compile_time_args[cores_at + bank / 2];
        return pair >> bank % 2 * 16;
    }

    static constexpr uint32_t num_compile_time_args() { return end_at - first; }
    static constexpr uint32_t next_compile_time_args_offset() { return end_at; }

    constexpr uint32_t num_common_runtime_args() const {
        return is_sharded ? common_cores_at() + (bank_coords_is_crta ? (get_num_banks() + 1) / 2 : 0)
                          : page_size_is_crta;
    }

    constexpr uint32_t next_common_runtime_args_offset() const { return crta_offset() + num_common_runtime_args(); }

private:
    TW_INLINE uint32_t common(uint32_t index) const { return get_common_arg_val<uint32_t>(crta_offset() + index); }
    constexpr uint32_t get_banks_word() const { return num_banks_is_crta ? common(rank_is_crta) : banks_word; }
    constexpr uint32_t common_tensor_at() const { return rank_is_crta + num_banks_is_crta; }
    constexpr uint32_t common_shard_at() const { return common_tensor_at() + (tensor_shape_is_crta ? get_rank() : 0); }
    constexpr uint32_t common_cores_at() const { return common_shard_at() + (shard_shape_is_crta ? get_rank() : 0); }

    uint32_t common_offset_ = 0;
};

namespace tensor_accessor::detail {

// Where the arguments of a tensor start, given how many tensors come before it from `first` on.
template <uint32_t earlier, uint32_t first>
constexpr uint32_t get_tensor_accessor_args_cta_offset() {
    if constexpr (earlier == 0) {
        return first;
    } else {
        constexpr uint32_t second = TensorAccessorArgs<first>::next_compile_time_args_offset();
        return get_tensor_accessor_args_cta_offset<earlier - 1, second>();
    }
}

}  // namespace tensor_accessor::detail
