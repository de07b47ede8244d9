// Produces x and the residual, and exchanges the partial moments with the other cores of a row.
#pragma once

#include "api/dataflow/dataflow_api.h"
#include "common/exchange.h"
#include "layer_norm/job.h"

namespace tw::norm {

template <const tw_norm_settings& settings, uint32_t first_tensor = 0>
class Reader : Job<settings> {
    using J = Job<settings>;
    using J::shape;
    using J::work;

public:
    explicit Reader(uint32_t first_common_word = 0, uint32_t first_core_word = 0)
        : J(first_common_word, first_core_word),
          exchange_(TW_NORM_CB_PARTIAL, TW_NORM_CB_GATHERED, 0, shape.members, work.member,
                    first_core_word + words_in<tw_norm_work>) {}

    template <typename Prefetcher>
    void run(Prefetcher& prefetcher) {
        run(work.first_row, work.rows, prefetcher);
    }

    // `prefetcher` (common/prefetch.h) gets the time in which the moments are not ready.
    template <typename Prefetcher>
    void run(uint32_t first_row, uint32_t rows, Prefetcher& prefetcher) {
        for (uint32_t row = first_row; row < first_row + rows; ++row) {
            if constexpr (!settings.fused) {
                read_row(row);
            }
            if (J::normalises && shape.members > 1) {
                exchange_.run([&] { return prefetcher.step(); });
            }
            if (!settings.fused && shape.streaming) {
                read_row(row);
            }
        }
        noc_async_atomic_barrier();
    }

    uint32_t core_words() const { return words_in<tw_norm_work> + tw_norm_peer_words(shape.members); }

private:
    static constexpr bool pushes(uint32_t cb) { return J::is_moved(cb) || J::is_local(cb); }

    template <uint32_t cb, uint32_t tensor_index>
    void start_block(uint32_t start, uint32_t first_page, uint32_t stride) {
        if constexpr (pushes(cb)) {
            cb_reserve_back(cb, shape.block);
        }
        if constexpr (J::is_moved(cb)) {
            const auto source = tensor<first_tensor + tensor_index>();
            uint32_t to = get_write_ptr(cb);
            for (uint32_t tile = start; tile < J::end_of(start, shape.block); ++tile, to += J::tile_bytes(cb)) {
                noc_async_read_page(first_page + J::column_of(tile) * stride, source, to);
            }
        }
    }

    [[gnu::noinline]] void read_row(uint32_t row) {
        const uint32_t first_page = row * shape.row_tiles;
        for (uint32_t start = 0; start < J::row_pages(); start += shape.block) {
            start_block<TW_NORM_CB_X, TW_NORM_X>(start, first_page, 1);
            if constexpr (settings.residual_transposed) {
                const uint32_t within = row % shape.entity_rows;
                const uint32_t top = (row - within) * shape.row_tiles;
                start_block<TW_NORM_CB_RESIDUAL, TW_NORM_RESIDUAL>(start, top + within, shape.entity_rows);
            } else {
                start_block<TW_NORM_CB_RESIDUAL, TW_NORM_RESIDUAL>(start, first_page, 1);
            }
            noc_async_read_barrier();
            cb_push_back(TW_NORM_CB_X, shape.block);
            if constexpr (pushes(TW_NORM_CB_RESIDUAL)) {
                cb_push_back(TW_NORM_CB_RESIDUAL, shape.block);
            }
        }
    }

    Exchange exchange_;
};

}  // namespace tw::norm
