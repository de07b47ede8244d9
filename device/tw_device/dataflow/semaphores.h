// Semaphores are words in L1 that others write or increment over the NoC.
#pragma once

#include "hostdevcommon/common_values.hpp"
#include "tw_device/dataflow/commands.h"

template <ProgrammableCoreType type = ProgrammableCoreType::TENSIX>
TW_INLINE uint32_t get_semaphore(uint32_t id) {
    TW_REFUSE_IF(type != ProgrammableCoreType::TENSIX, "a semaphore of an Ethernet core");
    return TW_SEMAPHORE_BASE + id * TW_SEMAPHORE_STRIDE;
}

TW_INLINE void noc_semaphore_set(volatile uint32_t* semaphore, uint32_t value) { *semaphore = value; }

TW_INLINE void noc_semaphore_wait(volatile uint32_t* semaphore, uint32_t value) {
    TW_CALL(SEMAPHORE_WAIT, reinterpret_cast<uint32_t>(semaphore), value, 0);
}

TW_INLINE void noc_semaphore_wait_min(volatile uint32_t* semaphore, uint32_t value) {
    TW_CALL(SEMAPHORE_WAIT, reinterpret_cast<uint32_t>(semaphore), value, 1);
}

// Blackhole has every increment acknowledged, whatever the template argument asks.
template <bool = false>
TW_INLINE void noc_semaphore_inc(uint64_t semaphore, uint32_t amount, uint8_t noc = noc_index,
                                 uint8_t channel = NOC_UNICAST_WRITE_VC) {
    TW_CALL(NOC_INCREMENT, semaphore, semaphore >> 32, amount, 0, tw_device::noc_flags(noc, channel), 1);
}

template <bool = false>
TW_INLINE void noc_semaphore_inc_multicast(uint64_t semaphores, uint32_t amount, uint32_t num_dests,
                                           uint8_t noc = noc_index, uint8_t channel = NOC_MULTICAST_WRITE_VC) {
    TW_CALL(NOC_INCREMENT, semaphores, semaphores >> 32, amount, 0, tw_device::multicast_flags(noc, channel, false),
            num_dests);
}

namespace tw_device {

TW_INLINE void send_semaphore(uint32_t source, uint64_t destination, uint32_t flags, uint32_t receivers) {
    if (write_reg_cmd_buf == write_cmd_buf) {
        write(source, destination, 4, flags & TW_NOC_INDEX_MASK, flags | TW_NOC_SEMAPHORE, receivers);
    } else {
        TW_CALL(NOC_WRITE, destination, destination >> 32, source, 4, flags | TW_NOC_SEMAPHORE | TW_NOC_OTHER_BUFFER,
                receivers);
    }
}

}  // namespace tw_device

TW_INLINE void noc_semaphore_set_remote(uint32_t source, uint64_t destination, uint8_t noc = noc_index) {
    tw_device::send_semaphore(source, destination, tw_device::noc_flags(noc, NOC_UNICAST_WRITE_VC), 1);
}

TW_INLINE void noc_semaphore_set_multicast(uint32_t source, uint64_t destination, uint32_t num_dests,
                                           bool linked = false, uint8_t noc = noc_index,
                                           uint8_t channel = NOC_MULTICAST_WRITE_VC) {
    tw_device::send_semaphore(source, destination, tw_device::multicast_flags(noc, channel, linked), num_dests);
}

TW_INLINE void noc_semaphore_set_multicast_loopback_src(uint32_t source, uint64_t destination, uint32_t num_dests,
                                                        bool linked = false, uint8_t noc = noc_index) {
    const uint32_t flags = tw_device::multicast_flags(noc, NOC_MULTICAST_WRITE_VC, linked, true);
    tw_device::send_semaphore(source, destination, flags, num_dests);
}
