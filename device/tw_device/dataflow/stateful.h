// Transfers that reuse the settings of an earlier call, and transaction ids.
#pragma once

#include "tw_device/dataflow/transfers.h"

TW_INLINE void noc_async_read_set_state(uint64_t source, uint8_t noc = noc_index) {
    tw_device::set_read_state(source, noc);
}

template <bool chooses_channel = false>
TW_INLINE void noc_async_read_one_packet_set_state(uint64_t source, uint32_t bytes, uint32_t channel = 0,
                                                   uint8_t noc = noc_index) {
    tw_device::set_read_state<chooses_channel>(source, noc, channel);
    tw_device::ReadCommand::set_length(bytes, noc);
}

// The model counts every packet as it is issued. The checker holds a kernel that counts for itself to its sums.
template <bool counts = true, bool = false>
TW_INLINE void noc_async_read_one_packet_with_state(uint32_t source, uint32_t destination, uint32_t = 0,
                                                    uint8_t noc = noc_index) {
    tw_device::read_with_state(source, destination, noc, TW_NOC_ONE_PACKET | tw_device::counting_flag(counts));
}

template <bool counts = true, bool = false>
TW_INLINE void noc_async_read_with_state(uint32_t source, uint32_t destination, uint32_t bytes,
                                         uint8_t noc = noc_index) {
    tw_device::ReadCommand::bytes[noc] = bytes;
    tw_device::read_with_state(source, destination, noc, tw_device::counting_flag(counts));
}

TW_INLINE void noc_async_read_inc_num_issued(uint32_t packets, uint8_t noc = noc_index) {
    tw_device::note<TW_NOTE_READS_COUNTED>(TW_NOTED_BUFFER(read_cmd_buf, noc), packets);
}

template <bool posted = false>
TW_INLINE void noc_async_write_set_state(uint64_t destination, uint8_t noc = noc_index,
                                         uint8_t channel = NOC_UNICAST_WRITE_VC) {
    tw_device::set_write_state(destination, tw_device::noc_flags(noc, channel, posted), noc);
}

template <bool posted = false>
TW_INLINE void noc_async_write_one_packet_set_state(uint64_t destination, uint32_t bytes, uint8_t noc = noc_index,
                                                    uint8_t channel = NOC_UNICAST_WRITE_VC) {
    noc_async_write_set_state<posted>(destination, noc, channel);
    tw_device::WriteCommand::set_length(bytes, noc);
}

template <bool posted = false>
TW_INLINE void noc_async_write_one_packet_with_state(uint32_t source, uint32_t destination, uint8_t noc = noc_index) {
    tw_device::write_with_state(source, destination, noc, posted, TW_NOC_ONE_PACKET);
}

template <bool posted = false, bool counts = true, bool = false>
TW_INLINE void noc_async_write_with_state(uint32_t source, uint32_t destination, uint32_t bytes,
                                          uint8_t noc = noc_index) {
    tw_device::WriteCommand::bytes[noc] = bytes;
    tw_device::write_with_state(source, destination, noc, posted, tw_device::counting_flag(counts));
}

template <bool posted = false, bool sets_value = false>
TW_INLINE void noc_inline_dw_write_set_state(uint64_t destination, uint32_t value = 0, uint8_t byte_enables = 0xF,
                                             uint8_t buffer = write_at_cmd_buf, uint8_t noc = noc_index,
                                             uint8_t channel = NOC_UNICAST_WRITE_VC) {
    using Command = tw_device::InlineCommand;
    TW_REFUSE_IF(buffer != write_at_cmd_buf, "a stateful inline write through another command buffer");
    Command::low[noc] = destination;
    Command::high[noc] = destination >> 32;
    Command::bytes[noc] = byte_enables;
    Command::flags[noc] = tw_device::noc_flags(noc, channel, posted) | TW_NOC_STATEFUL;
    if constexpr (sets_value) {
        Command::value[noc] = value;
    }
}

template <bool sets_low = false, bool = true, bool = false, bool sets_high = false, bool sets_value = false,
          InlineWriteDst = InlineWriteDst::DEFAULT>
TW_INLINE void noc_inline_dw_write_with_state(uint32_t value, uint32_t address = 0, uint8_t = write_at_cmd_buf,
                                              uint8_t noc = noc_index) {
    using Command = tw_device::InlineCommand;
    if constexpr (sets_low) {
        Command::low[noc] = address;
    } else if constexpr (sets_high) {
        Command::high[noc] = get_noc_addr_helper(address, 0) >> 32;
    }
    if constexpr (sets_value) {
        Command::value[noc] = value;
    }
    TW_CALL(NOC_WRITE_INLINE, Command::low[noc], Command::high[noc], Command::value[noc], Command::bytes[noc],
            Command::flags[noc], 1);
}

// An id tags all later transfers of its kind, until another is set.
TW_INLINE void noc_async_read_set_trid(uint32_t id = 0, uint8_t noc = noc_index) {
    tw_device::ReadCommand::transaction[noc] = tw_device::transaction_flags(id);
}

TW_INLINE void noc_async_write_set_trid(uint32_t id = 0, uint8_t noc = noc_index) {
    tw_device::WriteCommand::transaction[noc] = tw_device::transaction_flags(id);
    tw_device::note<TW_NOTE_WRITE_ID>(TW_NOTED_BUFFER(write_cmd_buf, noc), id);
}

// As on the card, the tag is the one that noc_async_read_set_trid gave.
template <bool uncounted = false, bool = false>
TW_INLINE void noc_async_read_one_packet_with_state_with_trid(uint32_t base, uint32_t offset, uint32_t destination,
                                                              uint32_t = 0, uint8_t noc = noc_index) {
    tw_device::read_with_state(base + offset, destination, noc,
                               TW_NOC_ONE_PACKET | tw_device::counting_flag(!uncounted));
}

template <bool counts = true, bool posted = false>
TW_INLINE void noc_async_write_one_packet_with_trid(uint32_t source, uint64_t destination, uint32_t bytes, uint32_t id,
                                                    uint8_t buffer = write_cmd_buf, uint8_t noc = noc_index,
                                                    uint8_t channel = NOC_UNICAST_WRITE_VC) {
    const uint32_t flags =
        tw_device::noc_flags(noc, channel, posted) | TW_NOC_ONE_PACKET | tw_device::counting_flag(counts);
    if (buffer == write_cmd_buf) {
        noc_async_write_set_trid(id, noc);
        tw_device::write(source, destination, bytes, noc, flags);
    } else {
        tw_device::note<TW_NOTE_WRITE_ID>(TW_NOTED_BUFFER(buffer, noc), id);
        TW_CALL(NOC_WRITE, destination, destination >> 32, source, bytes,
                flags | TW_NOC_OTHER_BUFFER | tw_device::transaction_flags(id), 1);
    }
}

template <bool posted = false>
TW_INLINE void noc_async_write_one_packet_with_trid_set_state(uint64_t destination, uint8_t buffer = write_cmd_buf,
                                                              uint8_t noc = noc_index,
                                                              uint8_t channel = NOC_UNICAST_WRITE_VC) {
    TW_REFUSE_IF(buffer != write_cmd_buf, "a stateful write through another command buffer");
    noc_async_write_set_state<posted>(destination, noc, channel);
}

// On Blackhole it is counted whatever the first template argument says.
template <bool = true, bool posted = false>
TW_INLINE void noc_async_write_one_packet_with_trid_with_state(uint32_t source, uint32_t destination, uint32_t bytes,
                                                               uint32_t id, uint8_t = write_cmd_buf,
                                                               uint8_t noc = noc_index) {
    noc_async_write_set_trid(id, noc);
    tw_device::WriteCommand::set_length(bytes, noc);
    noc_async_write_one_packet_with_state<posted>(source, destination, noc);
}

TW_INLINE void noc_async_read_barrier_with_trid(uint32_t id, uint8_t noc = noc_index) {
    tw_device::wait_for(TW_READS_LANDED, noc, id);
}

TW_INLINE void noc_async_write_barrier_with_trid(uint32_t id, uint8_t noc = noc_index) {
    tw_device::wait_for(TW_WRITES_ACKNOWLEDGED, noc, id);
}

TW_INLINE void noc_async_write_flushed_with_trid(uint32_t id, uint8_t noc = noc_index) {
    tw_device::wait_for(TW_WRITES_SENT, noc, id);
}

TW_INLINE bool ncrisc_noc_read_with_transaction_id_flushed(uint32_t noc, uint32_t id) {
    return TW_ASK(NOC_TEST, TW_READS_LANDED, noc, id);
}

TW_INLINE bool ncrisc_noc_nonposted_write_with_transaction_id_flushed(uint32_t noc, uint32_t id) {
    return TW_ASK(NOC_TEST, TW_WRITES_ACKNOWLEDGED, noc, id);
}

TW_INLINE bool ncrisc_noc_nonposted_write_with_transaction_id_sent(uint32_t noc, uint32_t id) {
    return TW_ASK(NOC_TEST, TW_WRITES_SENT, noc, id);
}

// The card needs this after posted writes with ids, which are never acknowledged. Here they were never counted.
TW_INLINE void reset_noc_trid_barrier_counter(uint32_t = 0xFFFF, uint32_t = noc_index) {}
#define NOC_CLEAR_OUTSTANDING_REQ_MASK 0xFFFFU
