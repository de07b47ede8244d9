// The object API's far ends: a core, a rectangle of cores, a bank, or an address made beforehand.
#pragma once

#include "api/dataflow/noc.h"

struct UnicastEndpoint {
    TW_INLINE uint64_t get_noc_unicast_addr(uint32_t x, uint32_t y, uint32_t address, uint8_t noc) const {
        return get_noc_addr(x, y, address, noc);
    }
};

struct MulticastEndpoint {
    TW_INLINE uint64_t get_noc_multicast_addr(uint32_t x_start, uint32_t y_start, uint32_t x_end, uint32_t y_end,
                                              uint32_t address, uint8_t noc) const {
        return ::get_noc_multicast_addr(x_start, y_start, x_end, y_end, address, noc);
    }
};

struct PrecomposedUnicastEndpoint {};

enum class AllocatorBankType { L1, DRAM };

template <AllocatorBankType type>
struct AllocatorBank {
    TW_INLINE uint64_t get_noc_addr_from_bank_id(uint32_t bank, uint32_t address, uint8_t noc) const {
        return ::get_noc_addr_from_bank_id<type == AllocatorBankType::DRAM>(bank, address, noc);
    }
};

namespace tw_device {

struct CoreArgs {
    uint32_t noc_x = 0, noc_y = 0, addr = 0;
};

struct BankArgs {
    uint32_t bank_id = 0, addr = 0;
};

struct AddressArgs {
    uint64_t noc_addr = 0;
};

}  // namespace tw_device

template <>
struct noc_traits_t<UnicastEndpoint> : tw_device::EitherWay<noc_traits_t<UnicastEndpoint>, tw_device::CoreArgs> {
    static TW_INLINE uint64_t address(const UnicastEndpoint&, const src_args_type& args, uint8_t noc) {
        return get_noc_addr(args.noc_x, args.noc_y, args.addr, noc);
    }
};

template <>
struct noc_traits_t<PrecomposedUnicastEndpoint>
    : tw_device::EitherWay<noc_traits_t<PrecomposedUnicastEndpoint>, tw_device::AddressArgs> {
    static TW_INLINE uint64_t address(const PrecomposedUnicastEndpoint&, const src_args_type& args, uint8_t) {
        return args.noc_addr;
    }
};

template <AllocatorBankType type>
struct noc_traits_t<AllocatorBank<type>>
    : tw_device::EitherWay<noc_traits_t<AllocatorBank<type>>, tw_device::BankArgs> {
    static TW_INLINE uint64_t address(const AllocatorBank<type>& bank, const tw_device::BankArgs& args, uint8_t noc) {
        return bank.get_noc_addr_from_bank_id(args.bank_id, args.addr, noc);
    }
};

template <>
struct noc_traits_t<MulticastEndpoint> {
    struct dst_args_mcast_type {
        uint32_t noc_x_start = 0, noc_y_start = 0, noc_x_end = 0, noc_y_end = 0, addr = 0;
    };

    template <Noc::AddressType>
    static TW_INLINE uint64_t dst_addr_mcast(const MulticastEndpoint&, const Noc&, const dst_args_mcast_type& args) {
        return get_noc_multicast_addr(args.noc_x_start, args.noc_y_start, args.noc_x_end, args.noc_y_end, args.addr);
    }
};
