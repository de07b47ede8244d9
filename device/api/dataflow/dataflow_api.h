// The API of data-movement kernels. Every one has it without asking.
#pragma once

#include "api/tensor/tensor_accessor.h"
#include "tw_device/cb_tables.h"
#include "tw_device/dataflow/accessor_tuples.h"
#include "tw_device/dataflow/semaphores.h"
#include "tw_device/dataflow/stateful.h"
#include "tw_device/dataflow/transfers.h"

TW_INLINE void cb_reserve_back(int32_t cb, int32_t pages) { TW_CALL(CB_RESERVE, cb, pages); }
TW_INLINE void cb_push_back(int32_t cb, int32_t pages) { TW_CALL(CB_PUSH, cb, pages); }
TW_INLINE void cb_wait_front(int32_t cb, int32_t pages) { TW_CALL(CB_WAIT, cb, pages); }
TW_INLINE void cb_pop_front(int32_t cb, int32_t pages) { TW_CALL(CB_POP, cb, pages); }
TW_INLINE bool cb_pages_reservable_at_back(int32_t cb, int32_t pages) { return TW_ASK(CB_TEST_RESERVE, cb, pages); }
TW_INLINE bool cb_pages_available_at_front(int32_t cb, int32_t pages) { return TW_ASK(CB_TEST_WAIT, cb, pages); }

TW_INLINE uint32_t get_write_ptr(uint32_t cb) { return get_local_cb_interface(cb).fifo_wr_ptr; }
TW_INLINE uint32_t get_read_ptr(uint32_t cb) { return get_local_cb_interface(cb).fifo_rd_ptr; }

TW_INLINE void wait_for_sync_register_value(uint32_t address, int32_t value) {
    while (reg_read(address) != static_cast<uint32_t>(value)) {
    }
}

constexpr int32_t get_tile_size(int32_t cb) { return unpack_tile_size[cb]; }
constexpr DataFormat get_dataformat(int32_t cb) { return static_cast<DataFormat>(unpack_src_format[cb]); }
constexpr uint32_t get_tile_hw(int32_t cb) { return unpack_tile_r_dim[cb] * unpack_tile_c_dim[cb]; }
constexpr uint32_t get_tile_num_faces(int32_t cb) { return unpack_tile_num_faces[cb]; }
