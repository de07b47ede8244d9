// The mean and variance of each column over many tiles: by Welford's recurrence, or in two passes.
#pragma once

#include <array>

#include "api/compute/tile_move_copy.h"
#include "tw_device/vector/tile_ops.h"

#ifdef TRISC_MATH
#include "tw_device/vector/column_statistics.h"
#endif

// The note comes last, as some calls start new statistics.
#define TW_STATISTICS(...) MATH(tw_device::column_statistics.__VA_ARGS__; tw_device::note<TW_NOTE_USES_REGISTERS>())

namespace ckernel {

enum class WelfordInitMode : uint8_t { ClearStats, PreserveStats };
enum class TwoPassAccumulation : uint8_t { ShiftedSum, CentredM2 };
enum class TwoPassAnchor : uint8_t { Reuse, Initialise };

ALWI void welford_clear() { TW_STATISTICS(clear()); }

template <WelfordInitMode mode = WelfordInitMode::ClearStats>
ALWI void welford_init() {
    MATH(tw_device::vector_init(TW_VECTOR_IDENTITY | TW_VECTOR_VARIANT));
    if constexpr (mode == WelfordInitMode::ClearStats) {
        welford_clear();
    }
}

TW_HEAD_PLAIN ALWI void welford_reinit(uint32_t cb, uint32_t /* line */ = 0) { copy_init(cb); }

// `done` counts the rows that came before.
template <size_t size>
ALWI void welford_update_rows(uint32_t tile, uint32_t done, uint32_t first, uint32_t count,
                              const std::array<uint32_t, size>& table) {
    MATH(tw_device::note<TW_NOTE_ROUTINE>(TW_VECTOR_IDENTITY | TW_VECTOR_VARIANT));
    MATH(tw_device::note<TW_NOTE_USES_REGISTERS>());
    MATH(tw_device::for_rows(tile, first, count, [&](uint32_t, sfpi::vFloat row) {
        tw_device::column_statistics.include(row, tw_device::from_bits(tw_device::share_at(done++, table)));
    }));
}

template <size_t size>
ALWI void welford_update(uint32_t tile, uint32_t done, const std::array<uint32_t, size>& table) {
    welford_update_rows<size>(tile, done, 0, 32, table);
}

ALWI void welford_save_state([[maybe_unused]] uint32_t tile, [[maybe_unused]] uint32_t group = 0) {
    TW_STATISTICS(save(tile, group, false));
}
ALWI void welford_restore_state([[maybe_unused]] uint32_t tile, [[maybe_unused]] uint32_t group = 0) {
    TW_STATISTICS(restore(tile, group));
}

template <size_t size>
ALWI void welford_finalize_to_row(uint32_t tile, uint32_t last, const std::array<uint32_t, size>& table) {
    TW_STATISTICS(finish_rows(tile, tw_device::share_at(last, table), false, true));
}

template <size_t size>
ALWI void welford_finalize_to_face(uint32_t tile, uint32_t group, uint32_t last,
                                   const std::array<uint32_t, size>& table) {
    TW_STATISTICS(finish_raw(tile, group, tw_device::share_at(last, table), false));
}

template <size_t size>
ALWI void welford_finalize_to_face(uint32_t tile, uint32_t last, const std::array<uint32_t, size>& table) {
    welford_finalize_to_face<size>(tile, 0, last, table);
}

TW_VECTOR_ALIAS(two_pass_stats_init_shifted, IDENTITY, INIT, ANY);

ALWI void two_pass_stats_clear() { TW_STATISTICS(clear()); }

template <bool dual = true>
ALWI void two_pass_stats_update_rows(uint32_t tile, uint32_t first, uint32_t count) {
    TW_STATISTICS(add_squares(tile, first, count, dual));
}

template <TwoPassAccumulation pass, TwoPassAnchor anchor = TwoPassAnchor::Reuse, bool dual = true>
ALWI void two_pass_stats_update_shifted_rows(uint32_t tile, uint32_t first, uint32_t count) {
    if constexpr (pass == TwoPassAccumulation::CentredM2) {
        two_pass_stats_update_rows<dual>(tile, first, count);
    } else {
        TW_STATISTICS(add_shifted(tile, first, count, dual, anchor == TwoPassAnchor::Initialise));
    }
}

// Here and below, `share` has the bits of 1 / the number of rows.
template <bool dual = true, bool keeps_anchor = false>
ALWI void two_pass_stats_finish_shifted_mean(uint32_t share) {
    TW_STATISTICS(finish_mean(share, dual, keeps_anchor));
}

template <bool dual = true>
ALWI void two_pass_stats_save_state(uint32_t tile) {
    TW_STATISTICS(save(tile, 0, dual));
}

template <bool dual>
ALWI void two_pass_stats_switch_group(uint32_t tile, uint32_t saved, uint32_t restored) {
    static_assert(!dual, "a group's state has room for one sum");
    welford_save_state(tile, saved);
    welford_restore_state(tile, restored);
}

#define TW_ANCHOR_MOVE(name, move, vector) \
    ALWI void name([[maybe_unused]] uint32_t tile) { TW_STATISTICS(move(tile, vector)); }
TW_ANCHOR_MOVE(two_pass_stats_save_anchor, save_anchor, 0)
TW_ANCHOR_MOVE(two_pass_stats_restore_anchor, restore_anchor, 0)
TW_ANCHOR_MOVE(two_pass_stats_save_anchor_to_state, save_anchor, 2)
TW_ANCHOR_MOVE(two_pass_stats_restore_anchor_from_state, restore_anchor, 2)

template <bool dual = true>
ALWI void two_pass_stats_combine_block(uint32_t tile, uint32_t share, uint32_t rows) {
    TW_STATISTICS(combine(tile, share, rows, dual));
}

template <bool dual = true, bool with_mean = true>
ALWI void two_pass_stats_finalize_to_row(uint32_t tile, uint32_t share) {
    TW_STATISTICS(finish_rows(tile, share, dual, with_mean));
}

template <bool dual = true>
ALWI void two_pass_stats_finalize_split_mean_to_row(uint32_t tile, uint32_t share) {
    TW_STATISTICS(finish_split(tile, share, dual));
}

template <bool dual = true>
ALWI void two_pass_stats_finalize_to_face(uint32_t tile, uint32_t group, uint32_t share) {
    TW_STATISTICS(finish_raw(tile, group, share, dual));
}

// Over all 32 columns. It works in the tile after the two results.
template <bool dual = true, bool averages = true>
ALWI void two_pass_stats_finalize_and_combine_to_face(uint32_t tile, uint32_t group, uint32_t share) {
    TW_STATISTICS(finish_across_columns(tile, group, share, dual, averages));
}

}  // namespace ckernel
