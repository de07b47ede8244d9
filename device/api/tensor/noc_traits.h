// Lets the object API move a tensor's pages and shards.
#pragma once

#include "api/dataflow/noc.h"

namespace tw_device {

struct PageArgs {
    uint32_t page_id = 0, offset_bytes = 0;
};

struct ShardArgs {
    uint32_t shard_id = 0, offset_bytes = 0;
};

struct PagedMemory : EitherWay<PagedMemory, PageArgs> {
    template <typename Accessor>
    static TW_INLINE uint64_t address(const Accessor& accessor, const PageArgs& args, uint8_t noc) {
        return accessor.get_noc_addr(args.page_id, args.offset_bytes, noc);
    }
};

}  // namespace tw_device

template <typename Args>
struct noc_traits_t<TensorAccessor<Args>> : tw_device::PagedMemory {};

template <typename Accessor>
struct noc_traits_t<PageView<Accessor>> : tw_device::PagedMemory {};

template <>
struct noc_traits_t<AbstractTensorAccessorWrapper> : tw_device::PagedMemory {};

template <typename Accessor>
struct noc_traits_t<ShardView<Accessor>>
    : tw_device::EitherWay<noc_traits_t<ShardView<Accessor>>, tw_device::ShardArgs> {
    static TW_INLINE uint64_t address(const ShardView<Accessor>& view, const tw_device::ShardArgs& args, uint8_t noc) {
        return view.get_noc_addr(args.shard_id, args.offset_bytes, noc);
    }
};

template <>
struct noc_traits_t<tensor_accessor::Page>
    : tw_device::EitherWay<noc_traits_t<tensor_accessor::Page>, tw_device::OffsetArgs> {
    static TW_INLINE uint64_t address(const tensor_accessor::Page& page, const src_args_type& args, uint8_t) {
        return page.noc_addr() + args.offset_bytes;
    }
};
