// Ranges over a tensor's pages, for a `for` loop.
#pragma once

#include "tw_device/call.h"

namespace tensor_accessor {

class Page {
public:
    Page(uint64_t address, uint32_t id) : address_(address), id_(id) {}
    uint64_t noc_addr() const { return address_; }
    uint32_t page_id() const { return id_; }

private:
    uint64_t address_;
    uint32_t id_;
};

}  // namespace tensor_accessor

namespace tw_device {

// `page_of` gives the tensor's page for each position. Those from `limit` up are padding and are passed over.
template <typename Accessor, typename PageOf>
struct PageRange {
    using Page = tensor_accessor::Page;

    const Accessor& accessor;
    PageOf page_of;
    uint32_t first, last, limit;
    uint8_t noc;

    class Iterator {
    public:
        TW_INLINE Iterator(const PageRange& range, uint32_t position) : range_(range), position_(position) { settle(); }
        TW_INLINE const Page& operator*() const { return page_; }
        TW_INLINE const Page* operator->() const { return &page_; }
        TW_INLINE bool operator==(const Iterator& other) const { return position_ == other.position_; }
        TW_INLINE Iterator& operator++() { return *this += 1; }

        TW_INLINE Iterator operator++(int) {
            const Iterator before = *this;
            *this += 1;
            return before;
        }

        TW_INLINE Iterator& operator+=(uint32_t steps) {
            position_ += steps;
            settle();
            return *this;
        }

    private:
        TW_INLINE void settle() {
            for (; position_ < range_.last; ++position_) {
                const uint32_t page = range_.page_of(position_);
                if (page < range_.limit) {
                    page_ = Page(range_.accessor.get_noc_addr(page, 0, range_.noc), page);
                    return;
                }
            }
            position_ = range_.last;
        }

        const PageRange range_;
        uint32_t position_;
        Page page_{0, 0};
    };

    TW_INLINE Iterator begin() const { return {*this, first}; }
    TW_INLINE Iterator end() const { return {*this, last}; }
};

template <typename Accessor>
TW_INLINE auto pages_between(const Accessor& accessor, uint32_t first, uint32_t last, uint8_t noc) {
    const auto itself = [](uint32_t page) { return page; };
    return PageRange<Accessor, decltype(itself)>{accessor, itself, first, last, last, noc};
}

}  // namespace tw_device
