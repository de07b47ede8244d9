// NoC addresses of cores, banks and the pages of interleaved tensors.
#pragma once

#ifdef COMPILE_FOR_TRISC
#error "a compute kernel cannot use the data-movement API"
#endif

#include "tw_device/kernel.h"

enum : uint8_t { DM_DEDICATED_NOC, DM_DYNAMIC_NOC };

extern const uint8_t noc_index, noc_mode;

TW_INLINE uint64_t get_noc_addr_helper(uint32_t packed_xy, uint32_t address) {
    return uint64_t{packed_xy << (TW_NOC_LOCAL_BITS - 32)} << 32 | address;
}

TW_INLINE uint64_t get_noc_addr(uint32_t x, uint32_t y, uint32_t address, uint8_t = noc_index) {
    return get_noc_addr_helper(NOC_XY_ENCODING(x, y), address);
}

TW_INLINE uint64_t get_noc_addr(uint32_t address, uint8_t noc = noc_index) {
    return get_noc_addr(my_x[noc], my_y[noc], address, noc);
}

TW_INLINE uint64_t get_noc_multicast_addr(uint32_t x_start, uint32_t y_start, uint32_t x_end, uint32_t y_end,
                                          uint32_t address, uint8_t = noc_index) {
    return get_noc_addr_helper(NOC_MULTICAST_ENCODING(x_start, y_start, x_end, y_end), address);
}

template <bool in_dram>
TW_INLINE uint64_t get_noc_addr_from_bank_id(uint32_t bank, uint32_t address, uint8_t noc = noc_index) {
    const tw_firmware& tables = tw_device::firmware();
    return get_noc_addr_helper(in_dram ? tables.dram_bank_xy[noc][bank] : tables.l1_bank_xy[bank], address);
}

namespace tw_device {

template <bool in_dram>
struct Banks;

template <bool in_dram>
struct BankTable {
    TW_INLINE const uint16_t* operator[](uint32_t noc) const {
        return in_dram ? firmware().dram_bank_xy[noc] : firmware().l1_bank_xy;
    }
};

TW_INLINE bool is_own_core(uint32_t x, uint32_t y, uint8_t noc) { return x == my_x[noc] && y == my_y[noc]; }

TW_INLINE bool is_own_address(uint64_t address, uint8_t noc) {
    return is_own_core(NOC_UNICAST_ADDR_X(address), NOC_UNICAST_ADDR_Y(address), noc);
}

constexpr uint32_t page_stride(bool in_dram, uint32_t page_bytes) {
    return align_power_of_2(page_bytes, in_dram ? DRAM_ALIGNMENT : L1_ALIGNMENT);
}

template <bool in_dram>
TW_INLINE uint64_t interleaved_page(uint32_t base, uint32_t stride, uint32_t page, uint32_t offset, uint8_t noc) {
    constexpr uint32_t banks = Banks<in_dram>::count;
    uint32_t row = page / banks;
    if constexpr (!is_power_of_2(banks)) {
        // The compiler would divide, which takes the card many times as long. Exact for every page that fits a bank.
        constexpr uint32_t shift = 31 - __builtin_clz(banks);
        asm("mulhu %0, %1, %2" : "=r"(row) : "r"(page), "r"(uint32_t((1ULL << (32 + shift)) / banks + 1)));
        row >>= shift;
    }
    asm(".rept %1; mv %0, %0; .endr" : "+r"(row) : "n"(TW_PAGE_ADDRESS_CYCLES));
    const uint32_t address = note_page(in_dram, base + row * stride, base, page);
    return get_noc_addr_from_bank_id<in_dram>(page - row * banks, address + offset, noc);
}

template <typename Generator>
concept GivesPageAddresses = requires(const Generator& generator) {
    generator.get_noc_addr(0U, 0U, noc_index);
};

// How many bytes a `_page` transfer moves.
template <typename Generator>
TW_INLINE uint32_t page_bytes(const Generator& generator) {
    if constexpr (requires { generator.get_aligned_page_size(); }) {
        return generator.get_aligned_page_size();
    } else if constexpr (requires { generator.page_size; }) {
        return generator.page_size;
    } else {
        return 1U << generator.log_base_2_of_page_size;
    }
}

}  // namespace tw_device

template <typename Generator>
constexpr bool has_get_noc_addr_v = tw_device::GivesPageAddresses<Generator>;

template <typename Generator>
constexpr bool has_get_aligned_page_size_v = requires(Generator generator) {
    generator.get_aligned_page_size();
};

template <typename Generator>
constexpr bool has_page_size_v = requires(Generator generator) {
    generator.page_size;
};

template <typename Generator>
constexpr bool has_log_base_2_of_page_size_v = requires(Generator generator) {
    generator.log_base_2_of_page_size;
};

// The firmware's tables, for kernels that make addresses by hand. No bank has an offset.
constexpr tw_device::BankTable<true> dram_bank_to_noc_xy;
constexpr tw_device::BankTable<false> l1_bank_to_noc_xy;
constexpr tw_device::Uniform bank_to_dram_offset{0}, bank_to_l1_offset{0};

template <bool in_dram>
struct InterleavedAddrGen {
    static constexpr bool is_dram = in_dram;
    uint32_t bank_base_address;
    const uint32_t page_size;
    const uint32_t aligned_page_size = tw_device::page_stride(in_dram, page_size);
    TW_KEEP_IN_REGISTERS;

    TW_INLINE uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t noc = noc_index) const {
        return tw_device::interleaved_page<in_dram>(bank_base_address, aligned_page_size, page, offset, noc);
    }
};

// Its stride is the format's tile size, whatever `page_size` says.
template <bool in_dram, uint32_t tile_elements = 1024>
struct InterleavedAddrGenFast {
    static constexpr bool is_dram = in_dram;
    uint32_t bank_base_address;
    uint32_t page_size;
    DataFormat data_format;
    TW_KEEP_IN_REGISTERS;

    TW_INLINE uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t noc = noc_index) const {
        const uint32_t stride = tw_device::tile_bytes(data_format, tile_elements);
        return tw_device::interleaved_page<in_dram>(bank_base_address, stride, page, offset, noc);
    }
};

// The second template argument only makes the fast form a type of its own, for kernels that overload on it.
template <bool in_dram, bool = false>
struct InterleavedPow2AddrGen {
    static constexpr bool is_dram = in_dram;
    uint32_t bank_base_address;
    const uint32_t log_base_2_of_page_size;
    TW_KEEP_IN_REGISTERS;

    TW_INLINE uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t noc = noc_index) const {
        const uint32_t stride = tw_device::page_stride(in_dram, 1U << log_base_2_of_page_size);
        return tw_device::interleaved_page<in_dram>(bank_base_address, stride, page, offset, noc);
    }
};

template <bool in_dram>
using InterleavedPow2AddrGenFast = InterleavedPow2AddrGen<in_dram, true>;

template <tw_device::GivesPageAddresses Generator>
TW_INLINE uint64_t get_noc_addr(uint32_t page, const Generator& generator, uint32_t offset = 0,
                                uint8_t noc = noc_index) {
    return generator.get_noc_addr(page, offset, noc);
}

template <bool in_dram, uint32_t page_size>
TW_INLINE InterleavedAddrGen<in_dram> get_interleaved_addr_gen(uint32_t base) {
    return {base, page_size};
}

template <bool in_dram, bool is_power_of_two>
TW_INLINE InterleavedAddrGen<in_dram> get_interleaved_addr_gen(uint32_t base, uint32_t size, uint32_t log2_size) {
    return {base, is_power_of_two ? 1U << log2_size : size};
}

template <bool in_dram, bool is_power_of_two>
TW_INLINE InterleavedAddrGen<in_dram> get_interleaved_addr_gen(uint32_t base, uint32_t size_or_log2) {
    return get_interleaved_addr_gen<in_dram, is_power_of_two>(base, size_or_log2, size_or_log2);
}

TW_LAZY uint64_t get_dram_noc_addr(uint32_t page, uint32_t page_size, uint32_t base, uint32_t offset = 0,
                                   uint8_t noc = noc_index) {
    return InterleavedAddrGen<true>{base, page_size}.get_noc_addr(page, offset, noc);
}

TW_LAZY uint64_t get_l1_noc_addr(uint32_t page, uint32_t page_size, uint32_t base, uint32_t offset = 0,
                                 uint8_t noc = noc_index) {
    return InterleavedAddrGen<false>{base, page_size}.get_noc_addr(page, offset, noc);
}
