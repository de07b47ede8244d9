// Prints a CB's pointers, pages of L1, and whole tiles.
#pragma once

#include "api/debug/dprint.h"

inline void print_cb_details(uint32_t cb) {
    const LocalCBInterface& view = get_local_cb_interface(cb);
    DPRINT(
        "cb_id {}: {{ size: {}, limit: {}, page_size: {}, num_pages: {}, rd_ptr: {}, wr_ptr: {}, wr_tile_ptr: {} }}\n",
        cb, view.fifo_size, view.fifo_limit, view.fifo_page_size, view.fifo_num_pages, view.fifo_rd_ptr,
        view.fifo_wr_ptr, view.fifo_wr_tile_ptr);
}

#ifdef COMPILE_FOR_TRISC

namespace tt::compute::common {

inline void print_tile_rows(uint32_t cb, uint32_t tile, bool is_tiled = false, uint8_t first_row = 0,
                            uint8_t end_row = 32, uint8_t first_column = 0, uint8_t end_column = 32) {
    DPRINT("CB {}, tile {}:\n", cb, tile);
    for (uint8_t row = first_row; row < end_row; ++row) {
        const SliceRange range{row, static_cast<uint8_t>(row + 1), 1, first_column, end_column, 1};
        DPRINT("{}: {}", row, TSLICE(cb, tile, range, true, is_tiled));
    }
}

inline void print_full_tile(uint32_t cb, uint32_t tile = 0, bool is_tiled = false) {
    print_tile_rows(cb, tile, is_tiled);
}

}  // namespace tt::compute::common

#else

namespace tw_device {

template <typename Stored, typename Shown = Stored>
struct PagePrinter {
    const char* format;

    void operator()(uint32_t address, uint32_t page_items, uint32_t pages, uint32_t first = 0) const {
        for (uint32_t page = first; page < first + pages && TW_PRINTS; ++page) {
            DPRINT("{}: ", page);
            for (uint32_t i = 0; i < page_items; ++i) {
                DPRINT(format, Shown(reinterpret_cast<const volatile Stored*>(address)[page * page_items + i]));
            }
            DPRINT("\n");
        }
    }
};

}  // namespace tw_device

namespace tt::data_movement::common {

constexpr tw_device::PagePrinter<uint16_t, BF16> print_bf16_pages{"{} "};
constexpr tw_device::PagePrinter<float> print_f32_pages{"{} "};
constexpr tw_device::PagePrinter<uint8_t> print_u8_pages{"0x{:02X} "};
constexpr tw_device::PagePrinter<uint16_t> print_u16_pages{"{} "};
constexpr tw_device::PagePrinter<uint32_t> print_u32_pages{"{} "};

}  // namespace tt::data_movement::common

#endif
