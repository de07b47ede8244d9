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

// For tiles whose padding reaches no result.
inline Span with_padding(uint32_t first, uint32_t count, uint32_t step) { return {first, count, step, {}}; }

// Otherwise each processor keeps to its own.
constexpr bool both_nocs = noc_mode == DM_DYNAMIC_NOC;

template <typename Work>
FORCE_INLINE void on_each_noc(Work work) {
    work(noc_index);
    if constexpr (both_nocs) {
        work(1 - noc_index);
    }
}

inline void finish_reading() {
    on_each_noc([](uint32_t noc) { noc_async_read_barrier(noc); });
}

// The kernel's tensor `index`, which passes through `cb`.
template <uint32_t index, uint32_t cb>
struct Operand {
    static constexpr uint32_t tile_bytes = get_tile_size(cb);

    const attention_pages pages =
        tw::common_args<attention_pages>(tw::words_in<attention_shape> + index * tw::words_in<attention_pages>);

    const decltype(tw::tensor<index>()) tensor = tw::tensor<index>();

    uint32_t page_of(uint32_t batch, uint32_t head, uint32_t row, uint32_t column) const {
        return pages.first + batch * pages.batch_step + head * pages.head_step + row * pages.row_step + column;
    }

    struct Route {
        uint64_t address;
        uint32_t noc;
    };

    // Of two NoCs, by the one with the shorter way for the data. DRAM's coordinates tell no distance, and differ by
    // NoC.
    template <bool inward>
    FORCE_INLINE Route route(uint32_t page, const tw::Compass& compass) const {
        if constexpr (!both_nocs) {
            return {tensor.get_noc_addr(page), noc_index};
        } else if constexpr (tw::accessor_args<index>().is_dram) {
            const uint32_t noc = (page / NUM_DRAM_BANKS + page) % 2;
            return {tensor.get_noc_addr(page, 0, noc), noc};
        } else {
            const uint64_t address = tensor.get_noc_addr(page);
            return {address, compass.shorter_noc(address, page % 2) ^ inward};
        }
    }

    void start_reading(uint32_t batch, uint32_t head, Span rows, Span columns, uint32_t address) const {
        const tw::Compass compass;
        const Operand near = *this;  // in registers, where the transfers cannot change it
        const uint32_t corner = page_of(batch, head, rows.first, columns.first);
        for (uint32_t r = 0; r < rows.count; ++r) {
            for (uint32_t c = 0; c < columns.count; ++c) {
                const Route from = near.route<true>(corner + r * near.pages.row_step + c, compass);
                const uint32_t to = address + (r * rows.step + c * columns.step) * tile_bytes;
                if (from.noc == 0) {  // so that the addresses of its registers are constants
                    noc_async_read<tile_bytes>(from.address, to, tile_bytes, 0);
                } else {
                    noc_async_read<tile_bytes>(from.address, to, tile_bytes, 1);
                }
            }
        }
    }

    // The tiles' reads must have ended.
    static void clear_padding(const Span& rows, const Span& columns, uint32_t address) {
        const uint32_t last_row = rows.count - 1, last_column = columns.count - 1;
        if (rows.elements(last_row) < tw::tile_side || columns.elements(last_column) < tw::tile_side) {
            for (uint32_t r = 0; r <= last_row; ++r) {
                for (uint32_t c = r == last_row ? 0 : last_column; c <= last_column; ++c) {
                    tw::start_clearing<tile_bytes>(address + (r * rows.step + c * columns.step) * tile_bytes,
                                                   rows.elements(r), columns.elements(c));
                }
            }
            noc_async_read_barrier();
        }
    }
};

}  // namespace attention
