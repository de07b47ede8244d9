// The object API's CB. As a source it stands for its read pointer and as a target for its write pointer, unless `use`
// chooses.
#pragma once

#include "tw_device/buffer.h"

class CircularBuffer : public tw_device::Buffer {
public:
    enum class AddrSelector { WRITE_PTR, READ_PTR };

    using Buffer::Buffer;
    constexpr uint32_t get_cb_id() const { return id_; }
    TW_INLINE tw_device::Lock scoped_lock() const { return {}; }
};

#ifndef COMPILE_FOR_TRISC
template <CircularBuffer::AddrSelector pointer>
struct CircularBufferView {
    const CircularBuffer& cb;
};

template <CircularBuffer::AddrSelector pointer>
constexpr CircularBufferView<pointer> use(const CircularBuffer& cb) {
    return {cb};
}

template <>
struct noc_traits_t<CircularBuffer> : tw_device::BufferTraits {};

template <CircularBuffer::AddrSelector pointer>
struct noc_traits_t<CircularBufferView<pointer>> : tw_device::LocalMemory<noc_traits_t<CircularBufferView<pointer>>> {
    static TW_INLINE uint32_t source(CircularBufferView<pointer> view) {
        return pointer == CircularBuffer::AddrSelector::READ_PTR ? view.cb.get_read_ptr() : view.cb.get_write_ptr();
    }

    static TW_INLINE uint32_t target(CircularBufferView<pointer> view) { return source(view); }
};
#endif
