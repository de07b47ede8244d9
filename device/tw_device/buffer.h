// What CircularBuffer and DataflowBuffer have in common: on Blackhole they are the same thing.
#pragma once

#include "api/lock.h"
#include "tw_device/kernel.h"

#ifdef COMPILE_FOR_TRISC
#include "api/compute/cb_api.h"
#else
#include "api/dataflow/noc.h"
#endif

namespace tw_device {

class Buffer {
public:
    constexpr explicit Buffer(uint32_t id) : id_(id) {}

    TW_INLINE void reserve_back(int32_t pages) const { cb_reserve_back(id_, pages); }
    TW_INLINE void push_back(int32_t pages) const { cb_push_back(id_, pages); }
    TW_INLINE void wait_front(int32_t pages) const { cb_wait_front(id_, pages); }
    TW_INLINE void pop_front(int32_t pages) const { cb_pop_front(id_, pages); }

    TW_INLINE uint32_t get_write_ptr() const { return interface().fifo_wr_ptr; }
    TW_INLINE uint32_t get_read_ptr() const { return interface().fifo_rd_ptr; }

    constexpr uint32_t get_tile_size() const { return unpack_tile_size[id_]; }
    constexpr DataFormat get_dataformat() const { return static_cast<DataFormat>(unpack_src_format[id_]); }
    constexpr uint32_t get_tile_r_dim() const { return unpack_tile_r_dim[id_]; }
    constexpr uint32_t get_tile_c_dim() const { return unpack_tile_c_dim[id_]; }
    constexpr uint32_t get_tile_hw() const { return get_tile_r_dim() * get_tile_c_dim(); }
    constexpr uint32_t get_tile_num_faces() const { return unpack_tile_num_faces[id_]; }
    constexpr uint32_t get_face_r_dim() const { return unpack_tile_face_r_dim[id_]; }

#ifdef COMPILE_FOR_TRISC
    TW_INLINE uint32_t get_tile_address(uint32_t tile) const { return ckernel::get_tile_address(id_, tile); }

    template <typename Value = uint32_t>
    TW_INLINE Value read_tile_value(uint32_t tile, uint32_t element) const {
        return tw_device::read_on_every_thread<Value>(id_, tile, element);
    }
#else
    TW_INLINE bool pages_reservable_at_back(int32_t pages) const { return cb_pages_reservable_at_back(id_, pages); }
    TW_INLINE bool pages_available_at_front(int32_t pages) const { return cb_pages_available_at_front(id_, pages); }
#endif

protected:
    TW_INLINE LocalCBInterface& interface() const { return get_local_cb_interface(id_); }

    uint32_t id_;
    TW_KEEP_IN_REGISTERS;
};

#ifndef COMPILE_FOR_TRISC
struct BufferTraits : LocalMemory<BufferTraits> {
    static TW_INLINE uint32_t source(const Buffer& buffer) { return buffer.get_read_ptr(); }
    static TW_INLINE uint32_t target(const Buffer& buffer) { return buffer.get_write_ptr(); }
};
#endif

}  // namespace tw_device
