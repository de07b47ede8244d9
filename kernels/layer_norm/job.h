// What all of a core's kernels work out from their arguments. Include the dataflow or the compute API first.
#pragma once

#include "common/arguments.h"
#include "layer_norm/layout.h"

namespace tw::norm {

template <const tw_norm_settings& settings>
struct Job {
    static constexpr bool uses(uint32_t cb) { return settings.used >> cb & 1; }
    static constexpr bool is_narrow(uint32_t cb) { return settings.narrow >> cb & 1; }
    static constexpr bool is_local(uint32_t cb) { return settings.local >> cb & 1; }
    static constexpr bool is_moved(uint32_t cb) { return uses(cb) && !is_local(cb) && !(settings.fused >> cb & 1); }
    static constexpr bool is_per_batch(uint32_t cb) { return settings.per_batch >> cb & 1; }
    static constexpr uint32_t tile_bytes(uint32_t cb) { return is_narrow(cb) ? 2048 : 4096; }
    static constexpr bool normalises = settings.kind != TW_NORM_NONE;
    static constexpr bool splits = uses(TW_NORM_CB_Y_LOW);

    // The arguments are those of tw_norm_pass_arguments, after as many words as these say.
    explicit Job(uint32_t first_common_word = 0, uint32_t first_core_word = 0)
        : shape(common_args<tw_norm_shape>(first_common_word)), work(core_args<tw_norm_work>(first_core_word)) {}

    uint32_t row_pages() const { return shape.blocks * shape.block; }

    // The end of the real tiles among `count` from `first`.
    uint32_t end_of(uint32_t first, uint32_t count) const {
        return first + count < work.tiles ? first + count : work.tiles;
    }

    // Whether this row needs other vectors than the core's row before.
    bool starts_batch(uint32_t row) const {
        return settings.per_batch != 0 && row != work.first_row && row % shape.entity_rows == 0;
    }

    // The tile column of one of the core's tiles.
    uint32_t column_of(uint32_t tile) const {
        return settings.fused ? tw_column_at(shape.order, work.first_tile + tile) : work.first_tile + tile;
    }

    uint32_t rows_in(uint32_t row) const { return (row + 1) % shape.entity_rows ? 32 : shape.last_rows; }
    uint32_t columns_in(uint32_t tile) const {
        return work.first_tile + tile + 1 == shape.row_tiles ? shape.last_columns : 32;
    }

    const tw_norm_shape shape;
    const tw_norm_work work;
};

}  // namespace tw::norm
