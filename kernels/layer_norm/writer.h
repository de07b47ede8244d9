// Produces the gate, gamma and beta, while there is nothing to write yet. Then consumes h and y.
#pragma once

#include "api/dataflow/dataflow_api.h"
#include "common/routes.h"
#include "common/tiles.h"
#include "layer_norm/vectors.h"

namespace tw::norm {

template <const tw_norm_settings& settings, uint32_t first_tensor = 0>
class Writer : Job<settings> {
    using J = Job<settings>;
    using J::shape;
    using J::work;

public:
    static constexpr uint32_t core_words = words_in<tw_norm_work> + words_in<tw_norm_team>;

    explicit Writer(uint32_t first_common_word = 0, uint32_t first_core_word = 0)
        : J(first_common_word, first_core_word), vectors_(*this, first_core_word + words_in<tw_norm_work>) {}

    void run() {
        read_vectors();
        write_rows();
    }

    void read_vectors() {
        if (work.rows != 0) {
            vectors_.template fill<settings.used>(work.first_row / shape.entity_rows);
        }
    }

    void write_rows() { write_rows(work.first_row, work.rows); }

    void write_rows(uint32_t first_row, uint32_t rows) {
        const uint32_t span = shape.streaming ? shape.block : work.tiles;
        for (uint32_t row = first_row; row < first_row + rows; ++row) {
            if (J::starts_batch(row)) {
                vectors_.template fill<settings.per_batch>(row / shape.entity_rows);
            }
            if (J::splits && work.first_tile == 0) {
                write_ones(row);
            }
            for (uint32_t start = 0; start < work.tiles; start += span) {
                write_span(row, start, J::end_of(start, span));
            }
        }
        noc_async_write_barrier();
    }

private:
    // Writes the CB's next tile to `copies` pages, a row of the plain result apart.
    template <uint32_t cb, uint32_t tensor_index, uint32_t copies = 1>
    void write_tile(uint32_t page) {
        const auto target = tensor<first_tensor + tensor_index>();
        cb_wait_front(cb, 1);
        for (uint32_t copy = 0; copy < copies; ++copy) {
            const uint64_t to = target.get_noc_addr(page + copy * shape.row_tiles);
            if (shape.paces_writes) {
                noc_async_write_barrier();  // only for speed
            }
            noc_async_write<J::tile_bytes(cb)>(get_read_ptr(cb), to, J::tile_bytes(cb), noc_index,
                                               writes_++ % unicast_channels);
        }
        noc_async_writes_flushed();
        cb_pop_front(cb, 1);
    }

    uint32_t y_row_tiles() const { return J::splits ? 3 * shape.row_tiles + 1 : shape.row_tiles; }

    void write_span(uint32_t row, uint32_t start, uint32_t end) {
        if constexpr (J::is_moved(TW_NORM_CB_SUM)) {
            for (uint32_t tile = start; tile < end; ++tile) {
                write_tile<TW_NORM_CB_SUM, TW_NORM_SUM>(row * shape.row_tiles + J::column_of(tile));
            }
        }
        if constexpr (J::is_moved(TW_NORM_CB_Y)) {
            for (uint32_t tile = start; tile < end; ++tile) {
                const uint32_t page = row * y_row_tiles() + J::column_of(tile);
                write_tile<TW_NORM_CB_Y, TW_NORM_Y, 1 + J::splits>(page);
                if constexpr (J::splits) {
                    write_tile<TW_NORM_CB_Y_LOW, TW_NORM_Y>(page + 2 * shape.row_tiles);
                }
            }
        }
    }

    // The last tile of a kcat row: 1 in columns 0 and 1, by which the matmul takes the two parts of the bias.
    void write_ones(uint32_t row) {
        constexpr uint32_t one = 0x3F800000;
        const uint32_t tile = get_write_ptr(TW_NORM_CB_ONES), rows = J::rows_in(row);
        if (ones_rows_ == 0) {
            start_zeroing(tile, J::tile_bytes(TW_NORM_CB_ONES));
            noc_async_read_barrier();
        }
        for (uint32_t line = rows < ones_rows_ ? rows : ones_rows_; line < rows || line < ones_rows_; ++line) {
            auto* pair = elements_at<4>(tile) + element_index(line, 0);
            pair[0] = line < rows ? one : 0;
            pair[1] = line < rows ? one : 0;
        }
        ones_rows_ = rows;
        const uint64_t to = tensor<first_tensor + TW_NORM_Y>().get_noc_addr((row + 1) * y_row_tiles() - 1);
        noc_async_write(tile, to, J::tile_bytes(TW_NORM_CB_ONES));  // flushed with the row's own tiles
    }

    Vectors<settings, first_tensor> vectors_;
    uint32_t ones_rows_ = 0, writes_ = 0;
};

}  // namespace tw::norm
