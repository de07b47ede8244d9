// From a tensor's page to its NoC address, whether the tensor is interleaved or sharded.
#pragma once

#include "api/tensor/page.h"
#include "tw_device/dataflow/addresses.h"
#include "tw_device/dataflow/distribution.h"

// The template argument is a TensorAccessorArgs, and is always deduced.
template <typename Args>
struct TensorAccessor {
    using DSpec = tw_device::Distribution<Args>;
    static constexpr bool is_dram = Args::is_dram;

    struct PageMapping {
        size_t bank_id, bank_page_offset;
    };

    TW_INLINE TensorAccessor(const Args& args, uint32_t base)
        : TensorAccessor(args, base, args.get_aligned_page_size()) {}
    TW_INLINE TensorAccessor(const Args& args, uint32_t base, uint32_t page_bytes)
        : bank_base_address(base), page_size(page_bytes), distribution_(args) {}

    // Kernels ask for the shape in constant expressions, through a reference. GCC 12 allows that of a static member.
    template <typename Known = DSpec>
    requires(Known::is_static) static constexpr const Known& dspec() {
        return tw_device::HeldDistribution<Args>::value;
    }
    template <typename Given = DSpec>
    requires(!Given::is_static) constexpr const DSpec& dspec() const { return distribution_.value; }

    TW_INLINE uint32_t get_bank_base_address() const { return bank_base_address; }
    TW_INLINE uint32_t get_aligned_page_size() const { return page_size; }

    TW_INLINE PageMapping get_bank_and_offset(uint32_t page) const { return mapping_of(dspec().place_of(page)); }

    TW_INLINE uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t noc = noc_index) const {
        const PageMapping mapping = get_bank_and_offset(page);
        const uint32_t address = tw_device::note_page(is_dram, address_of(mapping), bank_base_address, page);
        return in_bank(mapping.bank_id, address + offset, noc);
    }

    TW_INLINE uint64_t get_shard_noc_addr(uint32_t shard, uint32_t offset = 0, uint8_t noc = noc_index) const {
        const PageMapping mapping = mapping_of({shard, 0});
        return in_bank(mapping.bank_id, address_of(mapping) + offset, noc);
    }

    TW_INLINE bool is_local_bank(uint32_t x, uint32_t y, uint8_t noc = noc_index) const {
        return tw_device::is_own_core(x, y, noc);
    }

    TW_INLINE bool is_local_addr(uint64_t address, uint8_t noc = noc_index) const {
        return tw_device::is_own_address(address, noc);
    }

    TW_INLINE bool is_local_shard(uint32_t shard, uint8_t noc = noc_index) const {
        return is_local_addr(get_shard_noc_addr(shard, 0, noc), noc);
    }

    TW_INLINE bool is_local_page(uint32_t page, uint8_t noc = noc_index) const {
        return is_local_shard(dspec().place_of(page).shard, noc);
    }

    TW_INLINE auto pages(uint32_t first = 0, uint32_t last = 0, uint8_t noc = noc_index) const {
        return tw_device::pages_between(*this, first, last ? last : dspec().tensor_volume(), noc);
    }

    TW_INLINE auto shard_pages(uint32_t shard, uint32_t first = 0, uint32_t last = 0, uint8_t noc = noc_index) const {
        const auto page_of = [this, shard](uint32_t position) { return dspec().page_at({shard, position}); };
        return tw_device::PageRange<TensorAccessor, decltype(page_of)>{
            *this, page_of, first, last ? last : dspec().shard_volume(), dspec().tensor_volume(), noc};
    }

    const uint32_t bank_base_address, page_size;

private:
    TW_INLINE PageMapping mapping_of(typename DSpec::Place place) const {
        return {dspec().bank_of(place.shard), dspec().slot_of(place.shard) * dspec().shard_volume() + place.page};
    }

    TW_INLINE uint32_t address_of(PageMapping mapping) const {
        return bank_base_address + mapping.bank_page_offset * page_size;
    }

    TW_INLINE uint64_t in_bank(uint32_t bank, uint32_t address, uint8_t noc) const {
        const uint32_t core = dspec().core_of(bank);
        return is_dram ? get_noc_addr_from_bank_id<true>(core >> 8, address, noc)
                       : ::get_noc_addr(core >> 8, core & 0xFF, address, noc);
    }

    [[no_unique_address]] tw_device::HeldDistribution<Args> distribution_;
    TW_KEEP_IN_REGISTERS;
};

template <typename Args>
requires(!Args::is_sharded) struct TensorAccessor<Args> : InterleavedAddrGen<Args::is_dram> {
    using DSpec = tw_device::Distribution<Args>;

    TW_INLINE TensorAccessor(const Args& args, uint32_t base)
        : TensorAccessor(args, base, args.get_aligned_page_size()) {}
    TW_INLINE TensorAccessor(const Args&, uint32_t base, uint32_t page_bytes)
        : InterleavedAddrGen<Args::is_dram>{base, page_bytes} {}

    TW_INLINE uint32_t get_bank_base_address() const { return this->bank_base_address; }
    TW_INLINE uint32_t get_aligned_page_size() const { return this->page_size; }

    TW_INLINE auto pages(uint32_t first, uint32_t last, uint8_t noc = noc_index) const {
        return tw_device::pages_between(*this, first, last, noc);
    }
};

// Any accessor behind one type, so that several fit in an array.
class AbstractTensorAccessorWrapper {
public:
    AbstractTensorAccessorWrapper() = default;

    template <typename Args>
    AbstractTensorAccessorWrapper(const TensorAccessor<Args>& accessor)
        : accessor_(&accessor), address_([](const void* erased, uint32_t page, uint32_t offset, uint8_t noc) {
              return static_cast<const TensorAccessor<Args>*>(erased)->get_noc_addr(page, offset, noc);
          }) {}

    TW_INLINE uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t noc = noc_index) const {
        return address_(accessor_, page, offset, noc);
    }

private:
    const void* accessor_ = nullptr;
    uint64_t (*address_)(const void*, uint32_t, uint32_t, uint8_t) = nullptr;
};

template <typename Accessor>
struct PageView {
    const Accessor& accessor;

    explicit PageView(const Accessor& viewed) : accessor(viewed) {}
    TW_INLINE uint64_t get_noc_addr(uint32_t page, uint32_t offset, uint8_t noc) const {
        return accessor.get_noc_addr(page, offset, noc);
    }
};

template <typename Accessor>
struct ShardView {
    const Accessor& accessor;

    explicit ShardView(const Accessor& viewed) : accessor(viewed) {}
    TW_INLINE bool is_local_shard(uint32_t shard, uint8_t noc) const { return accessor.is_local_shard(shard, noc); }
    TW_INLINE uint64_t get_noc_addr(uint32_t shard, uint32_t offset, uint8_t noc) const {
        return accessor.get_shard_noc_addr(shard, offset, noc);
    }
};
