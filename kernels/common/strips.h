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
    Deal(uint32_t lines, uint32_t strips) : each_(lines / strips), wider_(lines - each_ * strips) {}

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
        : strips_(strips), deal_(strips.lines, strips.strips), strip_(strip), lines_(deal_[strip]) {
        find_steps();
    }

    uint32_t width() const { return lines_.count; }
    uint32_t steps() const { return steps_; }
    uint32_t steps_before() const { return strips_.share_first; }  // within the chunk
    bool has_last_step() const { return steps_ != 0 && first_step_ + steps_ == strips_.steps; }

    // How many of the steps lie in a room with `tiles` left, which are then taken. The first that does not ends it.
    uint32_t take_from(uint32_t& tiles) const {
        if (steps_ * width() <= tiles) {
            tiles -= steps_ * width();
            return steps_;
        }
        const uint32_t steps = tiles / width();
        tiles = 0;
        return steps;
    }

    // Starts to read steps [first, end) of the share, which begins at `address`.
    template <typename Tensor>
    void read(const Tensor& tensor, uint32_t tile_bytes, uint32_t address, uint32_t first, uint32_t end) const {
        const uint32_t page = (first_step_ + first) * strips_.step_pages;
        address += first * width() * tile_bytes;
        if (strips_.order.bank_columns == 0) {
            read_tiles(tensor, tile_bytes, address, page + first_line() * strips_.line_pages, end - first);
        } else if (first != end) {
            read_runs(tensor, tile_bytes, address, page, end - first);
        }
    }

    void advance() {
        chunk_step_ += strips_.chunk_steps;
        if (chunk_step_ >= strips_.steps) {
            chunk_step_ = 0;
            lines_ = deal_[++strip_];
        }
        find_steps();
    }

private:
    uint32_t first_line() const { return strips_.first_line + lines_.first; }

    void find_steps() {
        first_step_ = least(chunk_step_ + strips_.share_first, strips_.steps);
        steps_ = least(strips_.share_steps, strips_.steps - first_step_);
    }

    template <typename Tensor>
    void read_tiles(const Tensor& tensor, uint32_t tile_bytes, uint32_t address, uint32_t page, uint32_t steps) const {
        const uint32_t line_pages = strips_.line_pages, step_pages = strips_.step_pages, span = width() * line_pages;
        for (; steps != 0; --steps, page += step_pages) {
            for (uint32_t at = page; at != page + span; at += line_pages, address += tile_bytes) {
                noc_async_read_one_packet(tensor.get_noc_addr(at), address, tile_bytes);
            }
        }
    }

    // One read takes all lines of a step that lie in one bank, and the next step follows in that bank.
    template <typename Tensor>
    void read_runs(const Tensor& tensor, uint32_t tile_bytes, uint32_t address, uint32_t page, uint32_t steps) const {
        const uint32_t bank_lines = strips_.order.bank_columns, lines = width();
        uint32_t in_bank = bank_lines - first_line() % bank_lines;
        for (uint32_t line = 0; line < lines; line += in_bank, in_bank = bank_lines) {
            const uint32_t bytes = least(in_bank, lines - line) * tile_bytes;
            uint64_t from = tensor.get_noc_addr(page + tw_column_at(strips_.order, first_line() + line));
            uint32_t to = address + line * tile_bytes;
            for (uint32_t step = 0; step < steps; ++step, from += bank_lines * tile_bytes, to += lines * tile_bytes) {
                noc_async_read_one_packet(from, to, bytes);
            }
        }
    }

    const tw_strips& strips_;
    Deal deal_;
    uint32_t strip_;
    Lines lines_;
    uint32_t chunk_step_ = 0, first_step_, steps_;
};

#endif

}  // namespace tw
