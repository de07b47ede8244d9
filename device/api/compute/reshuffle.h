// Adds rows of one tile of Dest to rows of the next.
#pragma once

#include "tw_device/vector/tile_rows.h"

namespace ckernel {

ALWI void reshuffle_rows_tile_init() { MATH(tw_device::vector_init(TW_VECTOR_IDENTITY)); }

// A byte for each row, from 16 bytes past `table`, names the row that it is added to. One of 32 or more skips it.
ALWI void reshuffle_rows_tile(uint32_t tile, uint32_t table) {
#ifdef TRISC_MATH
    using tw_device::Band;
    using tw_device::rows_in_a_band;
    tw_device::for_rows(tile, 0, 32, [table](uint32_t row, sfpi::vFloat values) {
        const uint32_t target = reinterpret_cast<const volatile uint8_t*>(table + 16)[row];
        if (target < 32) {
            Band sums = Band::load(1, target / rows_in_a_band);
            sums.rows[target % rows_in_a_band] += values;
            sums.store(1, target / rows_in_a_band);
        }
    });
#endif
}

}  // namespace ckernel
