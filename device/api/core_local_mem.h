// A typed pointer into this core's L1.
#pragma once

#include "api/lock.h"
#include "tw_device/kernel.h"

template <typename Item, typename Address = uintptr_t>
class CoreLocalMem {
public:
    TW_INLINE CoreLocalMem(Address address) : address_(address) {}
    TW_INLINE CoreLocalMem(Item* pointer) : address_(reinterpret_cast<Address>(pointer)) {}

    TW_INLINE Address get_address() const { return address_; }
    TW_INLINE Item* get_unsafe_ptr() const { return reinterpret_cast<Item*>(address_); }
    TW_INLINE tw_device::Lock scoped_lock(size_t = 0) const { return {}; }

    TW_INLINE Item& operator[](uint32_t index) const { return get_unsafe_ptr()[index]; }
    TW_INLINE Item& operator*() const { return *get_unsafe_ptr(); }
    TW_INLINE Item* operator->() const { return get_unsafe_ptr(); }
    TW_INLINE explicit operator bool() const { return address_ != 0; }

    TW_INLINE CoreLocalMem operator+(std::ptrdiff_t items) const { return get_unsafe_ptr() + items; }
    TW_INLINE CoreLocalMem operator-(std::ptrdiff_t items) const { return get_unsafe_ptr() - items; }
    TW_INLINE std::ptrdiff_t operator-(CoreLocalMem other) const { return get_unsafe_ptr() - other.get_unsafe_ptr(); }
    TW_INLINE CoreLocalMem& operator+=(std::ptrdiff_t items) { return *this = *this + items; }
    TW_INLINE CoreLocalMem& operator-=(std::ptrdiff_t items) { return *this = *this - items; }
    TW_INLINE CoreLocalMem& operator++() { return *this += 1; }
    TW_INLINE CoreLocalMem& operator--() { return *this -= 1; }
    TW_INLINE CoreLocalMem operator++(int) { return ++*this - 1; }
    TW_INLINE CoreLocalMem operator--(int) { return --*this + 1; }

    TW_INLINE bool operator==(CoreLocalMem other) const { return address_ == other.address_; }
    TW_INLINE bool operator<(CoreLocalMem other) const { return address_ < other.address_; }
    TW_INLINE bool operator>(CoreLocalMem other) const { return other < *this; }
    TW_INLINE bool operator<=(CoreLocalMem other) const { return !(other < *this); }
    TW_INLINE bool operator>=(CoreLocalMem other) const { return !(*this < other); }

private:
    Address address_;
    TW_KEEP_IN_REGISTERS;
};

#ifndef COMPILE_FOR_TRISC
#include "api/dataflow/noc.h"

template <typename Item, typename Address>
struct noc_traits_t<CoreLocalMem<Item, Address>> : tw_device::LocalMemory<noc_traits_t<CoreLocalMem<Item, Address>>> {
    static TW_INLINE uint32_t source(CoreLocalMem<Item, Address> memory) { return memory.get_address(); }
    static TW_INLINE uint32_t target(CoreLocalMem<Item, Address> memory) { return memory.get_address(); }
};
#endif
