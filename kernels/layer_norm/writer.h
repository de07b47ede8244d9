// Produces the gate, gamma and beta, while there is nothing to write yet. Then consumes h and y.
#pragma once

#include "api/dataflow/dataflow_api.h"
#include "common/routes.h"
#include "common/tiles.h"
#include "layer_norm/job.h"

namespace tw::norm {

template <const tw_norm_settings& settings, uint32_t first_tensor = 0>
class Writer : Job<settings> {
    using J = Job<settings>;
    using J::shape;
    using J::work;

public:
    using J::J;

    void run() {
        read_vectors();
        write_rows();
    }

    void read_vectors() {
        if (work.rows != 0) {
            read_vectors<settings.used>(work.first_row / shape.entity_rows);
        }
    }

    void write_rows() { write_rows(work.first_row, work.rows); }

    void write_rows(uint32_t first_row, uint32_t rows) {
        const uint32_t span = shape.streaming ? shape.block : work.tiles;
        for (uint32_t row = first_row; row < first_row + rows; ++row) {
            if (J::starts_batch(row)) {
                read_vectors<settings.per_batch>(row / shape.entity_rows);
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
    // Those whose CBs are in `which`. A core with fewer tiles than the widest fills the CB too, so that it wraps.
    template <uint32_t which>
    void read_vectors(uint32_t batch) {
        constexpr bool gate = which >> TW_NORM_CB_GATE & 1, gamma = which >> TW_NORM_CB_GAMMA & 1;
        constexpr bool beta = which >> TW_NORM_CB_BETA & 1;
        const uint32_t end = shape.vector_tiles * TW_NORM_VECTOR_PARTS;
        for (uint32_t first = 0; gate && first < end; first += TW_NORM_VECTOR_PARTS) {
            start_vector_tile<gate, TW_NORM_CB_GATE, TW_NORM_GATE>(batch, first);
            noc_async_read_barrier();
            push_if<gate>(TW_NORM_CB_GATE);
        }
        for (uint32_t first = 0; first < end; first += TW_NORM_VECTOR_PARTS) {
            start_vector_tile<gamma, TW_NORM_CB_GAMMA, TW_NORM_GAMMA>(batch, first);
            start_vector_tile<beta, TW_NORM_CB_BETA, TW_NORM_BETA>(batch, first);
            noc_async_read_barrier();
            push_if<gamma>(TW_NORM_CB_GAMMA);
            push_if<beta>(TW_NORM_CB_BETA);
        }
    }

    // Only row 0 of a vector's tile holds anything: a piece of each upper face.
    template <bool wanted, uint32_t cb, uint32_t tensor_index>
    void start_vector_tile(uint32_t batch, uint32_t first) {
        if constexpr (wanted) {
            constexpr uint32_t element_bytes = J::tile_bytes(cb) / tile_elements;
            constexpr uint32_t face_bytes = face_elements * element_bytes, row_bytes = face_side * element_bytes;
            const auto vector = tensor<first_tensor + tensor_index>();
            cb_reserve_back(cb, 1);
            if (first >= work.tiles) {
                return;
            }
            const uint32_t base = get_write_ptr(cb);
            const uint32_t page = J::is_per_batch(cb) ? batch * shape.row_tiles : 0;
            // The cores of other rows want the same pages. Each starts with another, so as not to queue at one bank.
            const uint32_t count = J::end_of(first, TW_NORM_VECTOR_PARTS) - first;
            for (uint32_t i = 0, part = work.first_row % count; i < count;
                 ++i, part = part + 1 < count ? part + 1 : 0) {
                const uint64_t from = vector.get_noc_addr(page + J::column_of(first + part));
                const uint32_t to = base + element_index(part * 4, 0) * element_bytes;
                noc_async_read<row_bytes>(from, to, row_bytes);
                noc_async_read<row_bytes>(from + face_bytes, to + face_bytes, row_bytes);
            }
        }
    }

    template <bool wanted>
    static void push_if(uint32_t cb) {
        if constexpr (wanted) {
            cb_push_back(cb, 1);
        }
    }

    // Writes the CB's next tile to `copies` pages, a row of the plain result apart.
    template <uint32_t cb, uint32_t tensor_index, uint32_t copies = 1>
    void write_tile(uint32_t page) {
        const auto target = tensor<first_tensor + tensor_index>();
        cb_wait_front(cb, 1);
        for (uint32_t copy = 0; copy < copies; ++copy) {
            const uint64_t to = target.get_noc_addr(page + copy * shape.row_tiles);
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

    uint32_t ones_rows_ = 0, writes_ = 0;
};

}  // namespace tw::norm
