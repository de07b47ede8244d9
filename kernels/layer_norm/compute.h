// Consumes x, the residual, the three vectors and the gathered partials; produces this core's partial, y and h.
// Needs a 32-bit Dest, half or whole, and the unpack-to-Dest mode for its fp32 CBs. Fidelity makes no difference.
#pragma once

#include "api/compute/common.h"
#include "api/compute/tile_move_copy.h"
#include "api/compute/transpose.h"
#include "common/moments.h"
#include "layer_norm/job.h"
#include "layer_norm/steps.h"

namespace tw::norm {

template <const tw_norm_settings& settings>
class Compute : Job<settings> {
    using J = Job<settings>;
    using J::shape;
    using J::work;

public:
    using J::J;

    // The caller has run compute_kernel_hw_startup. Formats and inits may be in any state, and are left in any.
    void run() { run(work.first_row, work.rows); }

    void run(uint32_t first_row, uint32_t rows) {
        MATH((SFPU_UNARY_INIT(unused)));
        const uint32_t end = first_row + rows, ahead = settings.fused ? shape.rows_ahead : 0;
        for (uint32_t row = first_row, summed = first_row; row < end; ++row) {
            rows_ = J::rows_in(row);
            for (uint32_t cb = TW_NORM_CB_GATE; cb <= TW_NORM_CB_BETA && J::starts_batch(row); ++cb) {
                if (J::is_per_batch(cb)) {
                    cb_wait_front(cb, shape.vector_tiles);
                    cb_pop_front(cb, shape.vector_tiles);
                }
            }
            if constexpr (J::normalises) {
                for (; summed <= row + ahead && summed < end; ++summed) {
                    find_partial(settings.fused ? (summed - row) * J::row_pages() : 0);
                }
                find_statistics();
            }
            write_row();
        }
    }

private:
    static constexpr uint32_t dest_tiles = DST_SYNC_MODE == DstSync::SyncFull ? 8 : 4;
    static constexpr bool centred = settings.kind == TW_NORM_LAYER;
    static constexpr bool has_residual = J::uses(TW_NORM_CB_RESIDUAL), has_gate = J::uses(TW_NORM_CB_GATE);
    static constexpr bool has_gamma = J::uses(TW_NORM_CB_GAMMA), has_beta = J::uses(TW_NORM_CB_BETA);
    static constexpr bool makes_h = J::uses(TW_NORM_CB_H);
    static constexpr uint32_t h_cb = makes_h ? TW_NORM_CB_H : TW_NORM_CB_X;
    static constexpr uint32_t partials_per_tile = 8, unset = ~0u;

    template <uint32_t cb, bool transposed = false>
    void load(uint32_t tile, uint32_t dest) {
        constexpr uint32_t mode = J::is_narrow(cb) * 2 + transposed;
        if (unpack_mode_ != mode) {
            if (unpack_mode_ / 2 != mode / 2) {
                reconfig_data_format_srca(cb);
            }
            if constexpr (transposed) {
                transpose_init(cb);
            } else {
                copy_init(cb);
            }
            unpack_mode_ = mode;
        }
        if constexpr (transposed) {
            transpose_tile(cb, tile, dest);
        } else {
            copy_tile(cb, tile, dest);
        }
    }

    // The vectors stay in their CBs for all rows, or for those of a batch.
    template <uint32_t cb>
    void load_vector(uint32_t data_tile, uint32_t dest) {
        if constexpr (J::uses(cb)) {
            cb_wait_front(cb, data_tile / TW_NORM_VECTOR_PARTS + 1);
            load<cb>(data_tile / TW_NORM_VECTOR_PARTS, dest);
        }
    }

    template <uint32_t cb>
    void emit(uint32_t dest) {
        if (pack_mode_ != J::is_narrow(cb)) {
            pack_reconfig_data_format(cb);
            pack_mode_ = J::is_narrow(cb);
        }
        cb_reserve_back(cb, 1);
        pack_tile(dest, cb);
        cb_push_back(cb, 1);
    }

    // Passes the pages of a block that hold no tile.
    template <uint32_t cb>
    void pad_block(uint32_t first) {
        const uint32_t real = first < work.tiles ? J::end_of(first, shape.block) - first : 0;
        if (real < shape.block) {
            cb_reserve_back(cb, shape.block - real);
            cb_push_back(cb, shape.block - real);
        }
    }

    // Calls `step(first, count)` for runs of a block's tiles that fit Dest and share a tile of each vector.
    template <uint32_t limit, typename Step>
    void for_each_batch(uint32_t block_start, Step step) {
        const uint32_t end = J::end_of(block_start, shape.block);
        for (uint32_t first = block_start, count = 0; first < end; first += count) {
            const uint32_t in_vector_tile = TW_NORM_VECTOR_PARTS - first % TW_NORM_VECTOR_PARTS;
            count = end - first < limit ? end - first : limit;
            count = count < in_vector_tile ? count : in_vector_tile;
            step(first, count);
        }
    }

#ifdef TRISC_MATH
    // Makes the band of a vector's Dest tile that belongs to `data_tile` four equal rows, and returns where it is.
    template <bool present>
    static uint32_t prepare_vector(uint32_t tiles_ahead, uint32_t data_tile) {
        const uint32_t at = tiles_ahead * tile_vectors + band_at(data_tile % TW_NORM_VECTOR_PARTS);
        if constexpr (present) {
            replicate_row(at);
        }
        return at;
    }

    void clear_padding(uint32_t tile) const {
        if (rows_ < 32 || J::columns_in(tile) < 32) {
            zero_padding(rows_, J::columns_in(tile));
        }
    }
#endif

    // h = x + gate * residual for one block.
    [[gnu::noinline]] void make_h(uint32_t block_start, bool is_output) {
        constexpr uint32_t gate = dest_tiles - 1, stride = 1 + has_residual;
        cb_wait_front(TW_NORM_CB_X, shape.block);
        if constexpr (has_residual) {
            cb_wait_front(TW_NORM_CB_RESIDUAL, shape.block);
        }
        for_each_batch<(dest_tiles - has_gate) / stride>(block_start, [&](uint32_t first, uint32_t count) {
            tile_regs_acquire();
            for (uint32_t i = 0; i < count; ++i) {
                load<TW_NORM_CB_X>(first - block_start + i, i * stride);
            }
            for (uint32_t i = 0; has_residual && i < count; ++i) {
                load<TW_NORM_CB_RESIDUAL, settings.residual_transposed != 0>(first - block_start + i, i * stride + 1);
            }
            load_vector<TW_NORM_CB_GATE>(first, gate);
            for (uint32_t i = 0; i < count; ++i) {
                TW_ON_TILE(i * stride, finish_h(first + i, gate - i * stride));
            }
            tile_regs_commit();
            tile_regs_wait();
            for (uint32_t i = 0; i < count; ++i) {
                emit<TW_NORM_CB_H>(i * stride);
            }
            for (uint32_t i = 0; J::uses(TW_NORM_CB_SUM) && is_output && i < count; ++i) {
                emit<TW_NORM_CB_SUM>(i * stride);
            }
            tile_regs_release();
        });
        cb_pop_front(TW_NORM_CB_X, shape.block);
        if constexpr (has_residual) {
            cb_pop_front(TW_NORM_CB_RESIDUAL, shape.block);
        }
        pad_block<TW_NORM_CB_H>(block_start);
        if constexpr (J::is_local(TW_NORM_CB_SUM)) {
            pad_block<TW_NORM_CB_SUM>(block_start);
        }
    }

#ifdef TRISC_MATH
    void finish_h(uint32_t tile, uint32_t gate_ahead) const {
        if constexpr (has_residual) {
            add_residual<has_gate>(prepare_vector<has_gate>(gate_ahead, tile));
        }
        if constexpr (J::uses(TW_NORM_CB_SUM)) {
            clear_padding(tile);
        }
    }
#endif

    // Leaves in Dest 0 the merger of `count` partials. `load_partials(tile)` puts the next eight in Dest 1.
    template <typename Load>
    void merge(uint32_t count, uint32_t columns, uint32_t inverse_columns_bits, Load load_partials) {
        const auto for_each_tile = [&](bool first_is_loaded, auto step) {
            for (uint32_t first = 0; first < count; first += partials_per_tile) {
                if (first > 0 || !first_is_loaded) {
                    load_partials(first / partials_per_tile);
                }
                step(count - first < partials_per_tile ? count - first : partials_per_tile);
            }
        };
        load_partials(0);
        TW_ON_TILE(0, moments::begin_merge<centred>());
        if constexpr (centred) {
            for_each_tile(true, [](uint32_t partials) { TW_ON_TILE(0, moments::locate(partials)); });
            TW_ON_TILE(0, moments::settle(columns, inverse_columns_bits));
        }
        for_each_tile(!centred || count <= partials_per_tile,
                      [](uint32_t partials) { TW_ON_TILE(0, moments::absorb<centred>(partials)); });
    }

    template <uint32_t cb>
    void commit_and_emit(uint32_t dest) {
        tile_regs_commit();
        tile_regs_wait();
        emit<cb>(dest);
        tile_regs_release();
    }

    // Acquires Dest and leaves the moments of the row's first `start + pages` tiles there. The span begins
    // `skipped` pages into its CB.
    void add_span(uint32_t start, uint32_t pages, uint32_t skipped) {
        for (uint32_t block = start; makes_h && block < start + pages; block += shape.block) {
            make_h(block, !shape.streaming);
        }
        tile_regs_acquire();
        if (start > 0) {
            cb_wait_front(TW_NORM_CB_STATE, 1);
            load<TW_NORM_CB_STATE>(0, 0);
            cb_pop_front(TW_NORM_CB_STATE, 1);
        }
        for (uint32_t tile = start; tile < J::end_of(start, pages); ++tile) {
            cb_wait_front(h_cb, skipped + tile - start + 1);
            load<h_cb, true>(skipped + tile - start, 1);
            TW_ON_TILE(0, moments::add_tile<centred>(tile, J::columns_in(tile)));
        }
    }

    // Pushes it for the exchange. A core that has whole rows leaves it in acquired Dest.
    void find_partial(uint32_t skipped) {
        const uint32_t span = shape.streaming ? shape.block : J::row_pages();
        for (uint32_t start = 0; start < J::row_pages(); start += span) {
            add_span(start, span, skipped);
            if (shape.streaming) {
                cb_wait_front(h_cb, span);
                cb_pop_front(h_cb, span);
            }
            if (start + span < J::row_pages()) {
                commit_and_emit<TW_NORM_CB_STATE>(0);
            }
        }
        TW_ON_TILE(0, moments::split_sub_rows<centred>(work.columns));
        merge(4, work.columns, work.inverse_columns_bits, [](uint32_t) {});
        if (shape.members > 1) {
            commit_and_emit<TW_NORM_CB_PARTIAL>(0);
        }
    }

    void find_statistics() {
        if (shape.members > 1) {
            const uint32_t tiles = (shape.members + partials_per_tile - 1) / partials_per_tile;
            cb_wait_front(TW_NORM_CB_GATHERED, tiles);
            tile_regs_acquire();
            merge(shape.members, shape.width, shape.inverse_width_bits,
                  [&](uint32_t tile) { load<TW_NORM_CB_GATHERED>(tile, 1); });
            cb_pop_front(TW_NORM_CB_GATHERED, tiles);
        }
        TW_ON_TILE(0, moments::conclude<centred>(shape.inverse_width_bits, shape.eps_bits));
        commit_and_emit<TW_NORM_CB_STATISTICS>(1);
    }

    // The operands lie at the top of Dest. The low parts of a split replace them, once no tile needs them any more.
    static constexpr uint32_t statistics_dest = dest_tiles - 1, gamma_dest = statistics_dest - has_gamma;
    static constexpr uint32_t beta_dest = gamma_dest - has_beta, free_tiles = J::normalises ? beta_dest : dest_tiles;
    static constexpr uint32_t low_dest = dest_tiles / 2;
    static constexpr uint32_t y_batch = J::splits && low_dest < free_tiles ? low_dest : free_tiles;

#ifdef TRISC_MATH
    void finish_y(uint32_t tile, uint32_t dest) const {
        if constexpr (J::normalises) {
            const uint32_t gamma = prepare_vector<has_gamma>(gamma_dest - dest, tile);
            const uint32_t beta = prepare_vector<has_beta>(beta_dest - dest, tile);
            constexpr bool short_code = settings.fused && has_gamma && has_beta;
            normalise<centred, has_gamma, has_beta, short_code>((statistics_dest - dest) * tile_vectors, gamma, beta);
        }
        clear_padding(tile);
    }
#endif

    void make_y(uint32_t first, uint32_t count, uint32_t first_page) {
        tile_regs_acquire();
        for (uint32_t i = 0; i < count; ++i) {
            load<h_cb>(first_page + i, i);
        }
        load_vector<TW_NORM_CB_GAMMA>(first, gamma_dest);
        load_vector<TW_NORM_CB_BETA>(first, beta_dest);
        if constexpr (J::normalises) {
            cb_wait_front(TW_NORM_CB_STATISTICS, 1);
            load<TW_NORM_CB_STATISTICS, true>(0, statistics_dest);
        }
        for (uint32_t i = 0; i < count; ++i) {
            TW_ON_TILE(i, finish_y(first + i, i));
        }
        for (uint32_t i = 0; J::splits && i < count; ++i) {
            TW_ON_TILE(i, split_on_grid(low_dest * tile_vectors));
        }
        tile_regs_commit();
        tile_regs_wait();
        for (uint32_t i = 0; i < count; ++i) {
            emit<TW_NORM_CB_Y>(i);
            if constexpr (J::splits) {
                emit<TW_NORM_CB_Y_LOW>(low_dest + i);
            }
        }
        tile_regs_release();
    }

    void write_row() {
        for (uint32_t start = 0; start < J::row_pages(); start += shape.block) {
            if (makes_h && shape.streaming) {
                make_h(start, true);
            }
            cb_wait_front(h_cb, shape.block);
            for_each_batch<y_batch>(start,
                                    [&](uint32_t first, uint32_t count) { make_y(first, count, first - start); });
            cb_pop_front(h_cb, shape.block);
            if constexpr (J::is_local(TW_NORM_CB_Y)) {
                pad_block<TW_NORM_CB_Y>(start);
            }
        }
        if constexpr (J::normalises) {
            cb_pop_front(TW_NORM_CB_STATISTICS, 1);
        }
    }

    uint32_t rows_ = 32, unpack_mode_ = unset, pack_mode_ = unset;
};

}  // namespace tw::norm
