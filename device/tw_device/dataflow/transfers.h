// Reads, writes and multicasts, and the calls that wait for them. Template arguments that only steer the vendor's
// profiler are accepted and have no name.
#pragma once

#include "tw_device/dataflow/commands.h"

template <uint32_t most_bytes = NOC_MAX_BURST_SIZE + 1, bool = true>
TW_INLINE void noc_async_read(uint64_t source, uint32_t destination, uint32_t bytes, uint8_t noc = noc_index,
                              uint32_t channel = NOC_UNICAST_WRITE_VC) {
    tw_device::read(source, destination, bytes, noc, channel, tw_device::packet_flag(most_bytes));
}

template <bool = true>
TW_INLINE void noc_async_read_one_packet(uint64_t source, uint32_t destination, uint32_t bytes, uint8_t noc = noc_index,
                                         uint32_t channel = NOC_UNICAST_WRITE_VC) {
    noc_async_read<NOC_MAX_BURST_SIZE>(source, destination, bytes, noc, channel);
}

template <uint32_t most_bytes = NOC_MAX_BURST_SIZE + 1, bool = true, bool posted = false>
TW_INLINE void noc_async_write(uint32_t source, uint64_t destination, uint32_t bytes, uint8_t noc = noc_index,
                               uint32_t channel = NOC_UNICAST_WRITE_VC) {
    tw_device::write(source, destination, bytes, noc,
                     tw_device::noc_flags(noc, channel, posted) | tw_device::packet_flag(most_bytes));
}

template <bool = true, bool posted = false>
TW_INLINE void noc_async_write_one_packet(uint32_t source, uint64_t destination, uint32_t bytes,
                                          uint8_t noc = noc_index, uint32_t channel = NOC_UNICAST_WRITE_VC) {
    noc_async_write<NOC_MAX_BURST_SIZE, true, posted>(source, destination, bytes, noc, channel);
}

template <uint32_t most_bytes = NOC_MAX_BURST_SIZE + 1>
TW_INLINE void noc_async_write_multicast(uint32_t source, uint64_t destination, uint32_t bytes, uint32_t num_dests,
                                         bool linked = false, uint8_t noc = noc_index,
                                         uint8_t channel = NOC_MULTICAST_WRITE_VC) {
    tw_device::write(source, destination, bytes, noc,
                     tw_device::multicast_flags(noc, channel, linked) | tw_device::packet_flag(most_bytes), num_dests);
}

template <bool = true>
TW_INLINE void noc_async_write_multicast_one_packet(uint32_t source, uint64_t destination, uint32_t bytes,
                                                    uint32_t num_dests, bool linked = false, uint8_t noc = noc_index) {
    noc_async_write_multicast<NOC_MAX_BURST_SIZE>(source, destination, bytes, num_dests, linked, noc);
}

TW_INLINE void noc_async_write_multicast_loopback_src(uint32_t source, uint64_t destination, uint32_t bytes,
                                                      uint32_t num_dests, bool linked = false,
                                                      uint8_t noc = noc_index) {
    const uint32_t flags = tw_device::multicast_flags(noc, NOC_MULTICAST_WRITE_VC, linked, true);
    tw_device::write(source, destination, bytes, noc, flags, num_dests);
}

template <typename Generator, bool = true>
TW_INLINE void noc_async_read_page(uint32_t page, const Generator& generator, uint32_t destination, uint32_t offset = 0,
                                   uint8_t noc = noc_index) {
    tw_device::read(generator.get_noc_addr(page, offset, noc), destination, tw_device::page_bytes(generator), noc,
                    NOC_UNICAST_WRITE_VC, 0);
}

template <typename Generator, bool = true, bool posted = false>
TW_INLINE void noc_async_write_page(uint32_t page, const Generator& generator, uint32_t source, uint32_t bytes = 0,
                                    uint32_t offset = 0, uint8_t noc = noc_index) {
    tw_device::write(source, generator.get_noc_addr(page, offset, noc),
                     bytes ? bytes : tw_device::page_bytes(generator), noc,
                     tw_device::noc_flags(noc, NOC_UNICAST_WRITE_VC, posted));
}

template <typename Generator>
TW_INLINE void noc_async_read_tile(uint32_t page, const Generator& generator, uint32_t destination, uint32_t offset = 0,
                                   uint8_t noc = noc_index) {
    noc_async_read_page(page, generator, destination, offset, noc);
}

template <typename Generator>
TW_INLINE void noc_async_write_tile(uint32_t page, const Generator& generator, uint32_t source,
                                    uint8_t noc = noc_index) {
    noc_async_write_page(page, generator, source, 0, 0, noc);
}

template <typename Accessor>
TW_INLINE void noc_async_read_shard(uint32_t shard, const Accessor& accessor, uint32_t destination,
                                    uint8_t noc = noc_index) {
    noc_async_read(accessor.get_shard_noc_addr(shard, 0, noc), destination,
                   accessor.get_aligned_page_size() * accessor.dspec().shard_volume(), noc);
}

template <typename Accessor>
TW_INLINE void noc_async_write_shard(uint32_t shard, const Accessor& accessor, uint32_t source,
                                     uint8_t noc = noc_index) {
    noc_async_write(source, accessor.get_shard_noc_addr(shard, 0, noc),
                    accessor.get_aligned_page_size() * accessor.dspec().shard_volume(), noc);
}

enum class InlineWriteDst : uint8_t { DEFAULT, L1, REG };

namespace tw_device {

// A true inline write can hang Blackhole's NoC unless it goes to a register. So one to memory waits until earlier
// writes have left, and sends a whole word from a scratch place as an ordinary write, which expects one
// acknowledgement. Without `flushes`, the caller gives that place.
template <InlineWriteDst target, bool flushes>
TW_INLINE void inline_write(uint64_t destination, uint32_t value, uint8_t byte_enables, uint8_t noc, uint32_t flags,
                            uint32_t scratch, uint32_t receivers) {
    if constexpr (target == InlineWriteDst::REG) {
        TW_CALL(NOC_WRITE_INLINE, destination, destination >> 32, value, byte_enables, flags, receivers);
    } else if constexpr (flushes) {
        wait_for(TW_WRITES_SENT, noc);
        wait_for(TW_POSTED_WRITES_SENT, noc);
        leave_write_state(destination, sizeof value, flags, noc);
        TW_CALL(NOC_WRITE_INLINE, destination, destination >> 32, value, 0xF,
                flags | TW_NOC_EMULATED | WriteCommand::transaction[noc], 1);
    } else {
        *reinterpret_cast<volatile uint32_t*>(scratch) = value;
        write(scratch, destination, sizeof value, noc, flags | TW_NOC_EMULATED);
    }
}

}  // namespace tw_device

template <InlineWriteDst target = InlineWriteDst::DEFAULT, bool posted = false, bool flushes = true>
TW_INLINE void noc_inline_dw_write(uint64_t destination, uint32_t value, uint8_t byte_enables = 0xF,
                                   uint8_t noc = noc_index, uint8_t channel = NOC_UNICAST_WRITE_VC,
                                   uint32_t scratch = 0) {
    tw_device::inline_write<target, flushes>(destination, value, byte_enables, noc,
                                             tw_device::noc_flags(noc, channel, posted), scratch, 1);
}

template <InlineWriteDst target = InlineWriteDst::DEFAULT, bool posted = false, bool flushes = true>
TW_INLINE void noc_inline_mcast_dw_write(uint64_t destination, uint32_t value, uint8_t byte_enables = 0xF,
                                         uint8_t noc = noc_index, uint8_t channel = NOC_MULTICAST_WRITE_VC,
                                         uint32_t scratch = 0, uint32_t num_dests = 1) {
    tw_device::inline_write<target, flushes>(destination, value, byte_enables, noc,
                                             tw_device::noc_flags(noc, channel, posted) | TW_NOC_MULTICAST, scratch,
                                             num_dests);
}

TW_INLINE void noc_async_read_barrier(uint8_t noc = noc_index) { tw_device::wait_for(TW_READS_LANDED, noc); }
TW_INLINE void noc_async_write_barrier(uint8_t noc = noc_index) { tw_device::wait_for(TW_WRITES_ACKNOWLEDGED, noc); }
TW_INLINE void noc_async_writes_flushed(uint8_t noc = noc_index) { tw_device::wait_for(TW_WRITES_SENT, noc); }
TW_INLINE void noc_async_atomic_barrier(uint8_t noc = noc_index) { tw_device::wait_for(TW_ATOMICS_ACKNOWLEDGED, noc); }

TW_INLINE void noc_async_posted_writes_flushed(uint8_t noc = noc_index) {
    tw_device::wait_for(TW_POSTED_WRITES_SENT, noc);
}

TW_INLINE void noc_async_full_barrier(uint8_t noc = noc_index) {
    noc_async_read_barrier(noc);
    noc_async_write_barrier(noc);
    noc_async_atomic_barrier(noc);
    noc_async_posted_writes_flushed(noc);
}
