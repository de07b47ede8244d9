// CBs from a compute kernel: unpack consumes and pack produces.
#pragma once

#include "api/compute/common_globals.h"
#include "ckernel.h"

namespace ckernel {

// Only the unpack thread's read pointer moves.
ALWI uint32_t get_tile_l1_byte_address(uint32_t cb, uint32_t tile) {
    const LocalCBInterface& view = get_local_cb_interface(cb);
    return (view.fifo_rd_ptr + view.fifo_page_size * tile) << cb_addr_shift;
}

}  // namespace ckernel

namespace tw_device {

// Gives all three threads the value that unpack has. Math and pack wait for it.
TW_INLINE uint32_t share_from_unpack(uint32_t value) {
#ifdef TRISC_UNPACK
    mailbox_write(MathThreadId, value);
    mailbox_write(PackThreadId, value);
    return value;
#else
    return mailbox_read(UnpackThreadId);
#endif
}

template <typename Value>
TW_INLINE Value read_on_every_thread(uint32_t cb, uint32_t tile, uint32_t element) {
    uint32_t value = 0;
    UNPACK(value = reinterpret_cast<volatile Value*>(get_tile_l1_byte_address(cb, tile))[element]);
    return static_cast<Value>(share_from_unpack(value));
}

}  // namespace tw_device

namespace ckernel {

ALWI void cb_wait_front(uint32_t cb, uint32_t tiles) { UNPACK(TW_CALL(CB_WAIT, cb, tiles)); }
ALWI void cb_pop_front(uint32_t cb, uint32_t tiles) { UNPACK(TW_CALL(CB_POP, cb, tiles)); }
ALWI void cb_reserve_back(uint32_t cb, uint32_t tiles) { PACK(TW_CALL(CB_RESERVE, cb, tiles)); }
ALWI void cb_push_back(uint32_t cb, uint32_t tiles) { PACK(TW_CALL(CB_PUSH, cb, tiles)); }

ALWI uint32_t get_tile_address(uint32_t cb, uint32_t tile) {
    return tw_device::share_from_unpack(get_tile_l1_byte_address(cb, tile));
}

ALWI uint32_t read_tile_value(uint32_t cb, uint32_t tile, uint32_t word) {
    return tw_device::read_on_every_thread<uint32_t>(cb, tile, word);
}

}  // namespace ckernel
