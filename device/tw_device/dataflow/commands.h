// The NoC's command buffers. On the card each transfer leaves its settings in registers, where the stateful calls and
// later transfers find them. Here they are variables, which the compiler removes from a kernel that never reads them,
// and makes constants in one that never writes them.
#pragma once

#include "tw_device/dataflow/addresses.h"

constexpr uint32_t write_cmd_buf = 0, read_cmd_buf = 1;
extern const uint32_t write_reg_cmd_buf, write_at_cmd_buf;

namespace tw_device {

constexpr uint32_t noc_flags(uint8_t noc, uint32_t channel, bool posted = false) {
    return (noc & TW_NOC_INDEX_MASK) | (channel & TW_NOC_CHANNEL_MASK) << TW_NOC_CHANNEL_SHIFT |
           (posted ? TW_NOC_POSTED : 0);
}

constexpr uint32_t multicast_flags(uint8_t noc, uint32_t channel, bool linked, bool loopback = false) {
    return noc_flags(noc, channel) | TW_NOC_MULTICAST | (linked ? TW_NOC_LINKED : 0) | (loopback ? TW_NOC_LOOPBACK : 0);
}

constexpr uint32_t transaction_flags(uint32_t id) { return id % TW_NOC_TRANSACTIONS << TW_NOC_TRANSACTION_SHIFT; }

// What a transfer costs to issue depends on its form.
TW_INLINE uint32_t length_flag(uint32_t bytes) { return __builtin_constant_p(bytes) ? 0 : TW_NOC_RUNTIME_LENGTH; }
constexpr uint32_t packet_flag(uint32_t most_bytes) { return most_bytes <= NOC_MAX_BURST_SIZE ? TW_NOC_ONE_PACKET : 0; }
constexpr uint32_t counting_flag(bool counts) { return counts ? 0 : TW_NOC_UNCOUNTED; }

template <uint32_t buffer>
struct CommandBuffer {
    static inline uint32_t low[TW_NOCS], high[TW_NOCS], bytes[TW_NOCS], flags[TW_NOCS], value[TW_NOCS];
    static inline uint32_t transaction[TW_NOCS];  // in its place among the flags

    static TW_INLINE void set_length(uint32_t length, uint8_t noc) {
        bytes[noc] = length;
        note<TW_NOTE_STATE_LENGTH>(TW_NOTED_BUFFER(buffer, noc), length);
    }
};

using ReadCommand = CommandBuffer<read_cmd_buf>;
using WriteCommand = CommandBuffer<write_cmd_buf>;
using InlineCommand = CommandBuffer<3>;

// In dedicated mode only a stateful call can choose the channel of reads, and later reads keep it.
inline uint32_t read_channel[TW_NOCS] = {TW_UNICAST_CHANNEL, TW_UNICAST_CHANNEL};

TW_INLINE void read(uint64_t source, uint32_t destination, uint32_t bytes, uint8_t noc, uint32_t channel,
                    uint32_t form) {
    if (noc_mode == DM_DYNAMIC_NOC) {
        read_channel[noc] = channel;
    }
    ReadCommand::high[noc] = source >> 32;
    ReadCommand::bytes[noc] = bytes;
    TW_CALL(NOC_READ, source, source >> 32, destination, bytes,
            noc_flags(noc, read_channel[noc]) | form | length_flag(bytes) | ReadCommand::transaction[noc]);
}

TW_INLINE void spend_on_state() { asm volatile(".rept %0; nop; .endr" : : "n"(TW_SET_STATE_CYCLES)); }

template <bool chooses_channel = false>
TW_INLINE void set_read_state(uint64_t source, uint8_t noc, uint32_t channel = TW_UNICAST_CHANNEL) {
    if (chooses_channel || noc_mode == DM_DYNAMIC_NOC) {
        read_channel[noc] = chooses_channel ? channel : TW_UNICAST_CHANNEL;
    }
    ReadCommand::high[noc] = source >> 32;
    spend_on_state();
    note<TW_NOTE_STATE_TARGET>(TW_NOTED_BUFFER(read_cmd_buf, noc), source >> 32);
}

TW_INLINE void read_with_state(uint32_t source, uint32_t destination, uint8_t noc, uint32_t form) {
    TW_CALL(NOC_READ, source, ReadCommand::high[noc], destination, ReadCommand::bytes[noc],
            noc_flags(noc, read_channel[noc]) | TW_NOC_STATEFUL | form | ReadCommand::transaction[noc]);
}

TW_INLINE void leave_write_state(uint64_t destination, uint32_t bytes, uint32_t flags, uint8_t noc) {
    WriteCommand::high[noc] = destination >> 32;
    WriteCommand::bytes[noc] = bytes;
    WriteCommand::flags[noc] = flags & ~(TW_NOC_ONE_PACKET | TW_NOC_UNCOUNTED | TW_NOC_EMULATED);
}

TW_INLINE void set_write_state(uint64_t destination, uint32_t flags, uint8_t noc) {
    leave_write_state(destination, WriteCommand::bytes[noc], flags, noc);
    spend_on_state();
    note<TW_NOTE_STATE_TARGET>(TW_NOTED_BUFFER(write_cmd_buf, noc), destination >> 32);
}

TW_INLINE void write(uint32_t source, uint64_t destination, uint32_t bytes, uint8_t noc, uint32_t flags,
                     uint32_t receivers = 1) {
    leave_write_state(destination, bytes, flags, noc);
    TW_CALL(NOC_WRITE, destination, destination >> 32, source, bytes,
            flags | length_flag(bytes) | WriteCommand::transaction[noc], receivers);
}

// Whether it is posted is part of the state. `posted` only says which counter the call raises.
TW_INLINE void write_with_state(uint32_t source, uint32_t destination, uint8_t noc, bool posted, uint32_t form) {
    TW_CALL(NOC_WRITE, destination, WriteCommand::high[noc], source, WriteCommand::bytes[noc],
            WriteCommand::flags[noc] | TW_NOC_STATEFUL | (posted ? TW_NOC_COUNTED_AS_POSTED : 0) | form |
                WriteCommand::transaction[noc],
            1);
}

TW_INLINE void wait_for(tw_niu_counter milestone, uint8_t noc, uint32_t transaction = TW_ANY_TRANSACTION) {
    TW_CALL(NOC_WAIT, milestone, noc, transaction);
}

}  // namespace tw_device
