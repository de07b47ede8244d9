// Walks the strips that strips_layout.h describes.
#pragma once

#include <cstdint>

#include "common/strips_layout.h"

namespace tw {

// <algorithm> would triple the time to compile a kernel.
constexpr uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }

struct Lines {
    uint32_t first, count;
};

// Deals lines into strips, the wider ones first, and numbers them round from strip `turn`. A strip may be empty.
class Deal {
public:
    Deal(uint32_t lines, uint32_t strips, uint32_t turn = 0)
        : strips_(strips), turn_(turn), each_(lines / strips), wider_(lines - each_ * strips) {}

    Lines operator[](uint32_t number) const {
        const uint32_t strip = number + turn_ < strips_ ? number + turn_ : number + turn_ - strips_;
        return {strip * each_ + least(strip, wider_), each_ + (strip < wider_ ? 1 : 0)};
    }

private:
    uint32_t strips_, turn_, each_, wider_;
};

#ifndef COMPILE_FOR_TRISC

// This core's share of one chunk after another.
class Share {
public:
    Share(const tw_strips& strips, uint32_t strip)
        : strips_(strips), deal_(strips.lines, strips.strips, strips.turn), strip_(strip), lines_(deal_[strip]) {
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
        const uint32_t first_line = strips_.first_line + lines_.first;
        const uint32_t page = first_line * strips_.line_pages + (first_step_ + first) * strips_.step_pages;
        address += first * width() * tile_bytes;
        if (strips_.shard_lines == 0) {
            read_tiles(tensor, tile_bytes, address, page, end - first);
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

    // One read takes all lines of a step that lie in one shard, and the next step lies a row of the shard further on.
    template <typename Tensor>
    void read_runs(const Tensor& tensor, uint32_t tile_bytes, uint32_t address, uint32_t page, uint32_t steps) const {
        const uint32_t shard_lines = strips_.shard_lines, lines = width();
        uint32_t in_shard = shard_lines - (strips_.first_line + lines_.first) % shard_lines;
        for (uint32_t line = 0; line < lines; line += in_shard, in_shard = shard_lines) {
            const uint32_t bytes = least(in_shard, lines - line) * tile_bytes;
            uint64_t from = tensor.get_noc_addr(page + line);
            uint32_t to = address + line * tile_bytes;
            for (uint32_t step = 0; step < steps; ++step, from += shard_lines * tile_bytes, to += lines * tile_bytes) {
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
