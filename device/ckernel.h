// The compute threads' mailboxes and fences.
#pragma once

#include "ckernel_defs.h"
#include "tw_device/kernel.h"

namespace ckernel {

// The mailboxes join BRISC and the three compute threads.
TW_INLINE void mailbox_write(uint8_t thread, uint32_t value) {
    TW_CALL(MAILBOX_WRITE, thread == BriscThreadId ? TW_BRISC : TW_UNPACK + thread - UnpackThreadId, value);
}

TW_INLINE uint32_t mailbox_read(uint8_t thread) {
    return TW_ASK(MAILBOX_READ, thread == BriscThreadId ? TW_BRISC : TW_UNPACK + thread - UnpackThreadId);
}

TW_INLINE void tensix_sync() { TW_CALL(UNIT_SYNC); }
TW_INLINE uint64_t read_wall_clock() { return get_timestamp(); }
TW_INLINE void wait(uint32_t cycles) { riscv_wait(cycles); }

// Loads and stores are never reordered here, so the plain ones block.
template <typename Value>
TW_INLINE auto load_blocking(Value* pointer) {
    return *const_cast<const volatile Value*>(pointer);
}

template <typename Value, typename Given>
TW_INLINE void store_blocking(Value* pointer, Given value) {
    *const_cast<volatile Value*>(pointer) = value;
}

}  // namespace ckernel
