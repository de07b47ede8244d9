// How the data-movement kernels of attention find and fetch tiles.
#pragma once

#include "api/dataflow/dataflow_api.h"
#include "api/tensor/noc_traits.h"

#include "attention/passes.h"
#include "common/routes.h"
#include "common/tiles.h"

namespace attention {

// A run of tiles along one axis of a tensor, and how far apart they go in a CB.
struct Span {
    uint32_t first, count, step;
    attention_extent extent;

    uint32_t elements(uint32_t i) const { return first + i + 1 == extent.tiles ? extent.last_elements : tw::tile_side; }
};

inline Span whole(attention_extent extent, uint32_t step) { return {0, extent.tiles, step, extent}; }

// For rows whose padding reaches no other row.
inline Span with_padding(uint32_t first, uint32_t count, uint32_t step) { return {first, count, step, {}}; }

// The kernel's tensor `index`, which passes through `cb`.
template <uint32_t index, uint32_t cb>
struct Operand {
    static constexpr uint32_t tile_bytes = get_tile_size(cb), element_bytes = tile_bytes / tw::tile_elements;

    const attention_pages pages =
        tw::common_args<attention_pages>(tw::words_in<attention_shape> + index * tw::words_in<attention_pages>);

    const decltype(tw::tensor<index>()) tensor = tw::tensor<index>();

    uint32_t page_of(const Pass& pass, uint32_t row, uint32_t column) const {
        return pages.first + pass.batch * pages.batch_step + pass.head * pages.head_step + row * pages.row_step +
               column;
    }

    // On the NoC by which the reply has the shorter way. DRAM's coordinates tell no distance, and differ by NoC.
    FORCE_INLINE void read(uint32_t page, uint32_t address, const tw::Compass& compass) const {
        constexpr bool in_dram = tw::accessor_args<index>().is_dram;
        const uint32_t alternate = (page / NUM_DRAM_BANKS + page) % 2;
        const uint64_t source = tensor.get_noc_addr(page, 0, in_dram ? alternate : noc_index);
        noc_async_read<tile_bytes>(source, address, tile_bytes,
                                   in_dram ? alternate : 1 - compass.shorter_noc(source, alternate));
    }

    void start(const Pass& pass, Span rows, Span columns, uint32_t room) const {
        const tw::Compass compass;
        const Operand near = *this;  // in registers, where the transfers cannot change it
        cb_reserve_back(cb, room);
        const uint32_t base = get_write_ptr(cb), corner = page_of(pass, rows.first, columns.first);
        for (uint32_t r = 0; r < rows.count; ++r) {
            for (uint32_t c = 0; c < columns.count; ++c) {
                near.read(corner + r * near.pages.row_step + c, base + (r * rows.step + c * columns.step) * tile_bytes,
                          compass);
            }
        }
    }

    // Pushes what `start` asked for, with its padding zeroed.
    void finish(const Span& rows, const Span& columns, uint32_t room) const {
        noc_async_read_barrier(0);
        noc_async_read_barrier(1);
        const uint32_t last_row = rows.count - 1, last_column = columns.count - 1;
        if (rows.elements(last_row) < tw::tile_side || columns.elements(last_column) < tw::tile_side) {
            const uint32_t base = get_write_ptr(cb);
            for (uint32_t r = 0; r <= last_row; ++r) {
                for (uint32_t c = r == last_row ? 0 : last_column; c <= last_column; ++c) {
                    tw::start_zeroing_padding<element_bytes>(base + (r * rows.step + c * columns.step) * tile_bytes,
                                                             rows.elements(r), columns.elements(c));
                }
            }
            noc_async_read_barrier();
        }
        cb_push_back(cb, room);
    }

    void fetch(const Pass& pass, const Span& rows, const Span& columns, uint32_t room) const {
        start(pass, rows, columns, room);
        finish(rows, columns, room);
    }
};

}  // namespace attention
