// Walks the strips that strips_layout.h describes.
#pragma once

#include <cstdint>

#include "common/numbers.h"
#include "common/strips_layout.h"

namespace tw {

struct Lines {
    uint32_t first, count;
};

// Deals lines into strips, the wider ones first. A strip may be empty.
class Deal {
public:
    Deal(uint32_t lines, uint32_t strips) : each_(lines / strips), wider_(lines % strips) {}
    Lines operator[](uint32_t strip) const {
        return {strip * each_ + least(strip, wider_), each_ + (strip < wider_ ? 1 : 0)};
    }

private:
    uint32_t each_, wider_;
};

#ifndef COMPILE_FOR_TRISC

// This core's share of one chunk after another.
class Share {
public:
    Share(const tw_strips& strips, uint32_t strip)
        : strips_(strips), deal_(strips.lines, strips.strips), strip_(strip), lines_(deal_[strip]) {}

    uint32_t width() const { return lines_.count; }
    uint32_t tiles() const { return (end_step() - first_step()) * width(); }
    uint32_t tiles_before() const { return strips_.share_first * width(); }  // within the chunk
    bool has_last_step() const { return tiles() != 0 && end_step() == strips_.steps; }

    // Starts to read tiles [first, end) of the share, which begins at `address`.
    template <typename Tensor>
    void read(const Tensor& tensor, uint32_t tile_bytes, uint32_t address, uint32_t first, uint32_t end) const {
        if (first >= end) {
            return;
        }
        const uint32_t line_pages = strips_.line_pages, step_pages = strips_.step_pages, lines = width();
        uint32_t line = first % lines;
        uint32_t page = (strips_.first_line + lines_.first) * line_pages + (first_step() + first / lines) * step_pages;
        const uint32_t stop = address + end * tile_bytes;
        for (address += first * tile_bytes; address != stop; address += tile_bytes) {
            noc_async_read_one_packet(tensor.get_noc_addr(page + line * line_pages), address, tile_bytes);
            if (++line == lines) {
                line = 0;
                page += step_pages;
            }
        }
    }

    void advance() {
        chunk_step_ += strips_.chunk_steps;
        if (chunk_step_ >= strips_.steps) {
            chunk_step_ = 0;
            lines_ = deal_[++strip_];
        }
    }

private:
    uint32_t first_step() const { return least(chunk_step_ + strips_.share_first, strips_.steps); }
    uint32_t end_step() const { return least(first_step() + strips_.share_steps, strips_.steps); }

    const tw_strips& strips_;
    Deal deal_;
    uint32_t strip_;
    Lines lines_;
    uint32_t chunk_step_ = 0;
};

#endif

}  // namespace tw
