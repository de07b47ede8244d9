// A CB by the name that it has on later chips. Its entries are pages.
#pragma once

#include "api/core_local_mem.h"
#include "tw_device/buffer.h"

class DataflowBuffer : public tw_device::Buffer {
public:
    template <bool writes>
    struct Entries {
        uint32_t address;

        template <typename Item = uint32_t>
        TW_INLINE auto get_ptr() const {
            if constexpr (writes) {
                return CoreLocalMem<Item>(address);
            } else {
                return CoreLocalMem<const Item>(address);
            }
        }
    };

    constexpr DataflowBuffer(uint16_t id) : Buffer(id) {}
    constexpr uint16_t get_id() const { return id_; }

    TW_INLINE uint32_t get_entry_size() const { return interface().fifo_page_size << cb_addr_shift; }
    TW_INLINE uint32_t get_stride_size() const { return get_entry_size(); }
    TW_INLINE uint32_t get_total_num_entries() const { return interface().fifo_num_pages; }
    TW_INLINE uint32_t get_local_num_entries() const { return get_total_num_entries(); }
    TW_INLINE uint32_t get_total_size_bytes() const { return interface().fifo_size << cb_addr_shift; }
    TW_INLINE uint32_t get_local_size_bytes() const { return get_total_size_bytes(); }

    TW_INLINE void evil_set_write_ptr(uint32_t address) const { interface().fifo_wr_ptr = address; }
    TW_INLINE void evil_set_read_ptr(uint32_t address) const { interface().fifo_rd_ptr = address; }
    TW_INLINE Entries<true> scoped_write_lock(uint16_t = 1) const { return {get_write_ptr()}; }
    TW_INLINE Entries<false> scoped_read_lock(uint16_t = 1) const { return {get_read_ptr()}; }

    // Only later chips have anything to wait for.
    TW_INLINE void finish() const {}

#ifndef COMPILE_FOR_TRISC
    TW_INLINE void write_barrier(const Noc& noc) const { noc.async_write_barrier(); }
#endif
};

#ifndef COMPILE_FOR_TRISC
template <>
struct noc_traits_t<DataflowBuffer> : tw_device::BufferTraits {};
#endif
