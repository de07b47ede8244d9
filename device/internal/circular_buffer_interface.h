// A processor's own view of each CB, and the two counters that all share.
#pragma once

#include "tw_device/call.h"

using LocalCBInterface = tw_cb_interface;

constexpr uint32_t NUM_CIRCULAR_BUFFERS = TW_CBS;
constexpr uint32_t CIRCULAR_BUFFER_COMPUTE_WORD_SIZE = 1 << TW_COMPUTE_CB_SHIFT;
constexpr uint32_t CIRCULAR_BUFFER_COMPUTE_ADDR_SHIFT = TW_COMPUTE_CB_SHIFT;

TW_INLINE LocalCBInterface& get_local_cb_interface(uint32_t cb) { return tw_device::firmware().cbs[cb]; }

TW_INLINE volatile uint32_t* get_cb_tiles_received_ptr(uint32_t cb) {
    return reinterpret_cast<uint32_t*>(TW_CB_REGISTERS_BASE + cb * TW_CB_REGISTERS_STRIDE + TW_CB_PUSHED_OFFSET);
}

TW_INLINE volatile uint32_t* get_cb_tiles_acked_ptr(uint32_t cb) {
    return reinterpret_cast<uint32_t*>(TW_CB_REGISTERS_BASE + cb * TW_CB_REGISTERS_STRIDE + TW_CB_POPPED_OFFSET);
}
