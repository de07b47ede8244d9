#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

enum class WelfordInitMode : uint8_t { ClearStats, PreserveStats };
enum class TwoPassAccumulation : uint8_t { ShiftedSum, CentredM2 };
enum class TwoPassAnchor : uint8_t { Reuse, Initialise };

TW_REFUSED_FUNCTION(welford_init);
TW_REFUSED_FUNCTION(welford_reinit);
TW_REFUSED_FUNCTION(welford_clear);
TW_REFUSED_FUNCTION(two_pass_stats_init_shifted);
TW_REFUSED_FUNCTION(two_pass_stats_update_rows);
TW_REFUSED_FUNCTION(two_pass_stats_update_shifted_rows);
TW_REFUSED_FUNCTION(two_pass_stats_finish_shifted_mean);
TW_REFUSED_FUNCTION(two_pass_stats_clear);
TW_REFUSED_FUNCTION(two_pass_stats_save_state);
TW_REFUSED_FUNCTION(two_pass_stats_finalize_split_mean_to_row);
TW_REFUSED_FUNCTION(two_pass_stats_save_anchor);
TW_REFUSED_FUNCTION(two_pass_stats_restore_anchor);
TW_REFUSED_FUNCTION(two_pass_stats_save_anchor_to_state);
TW_REFUSED_FUNCTION(two_pass_stats_restore_anchor_from_state);
TW_REFUSED_FUNCTION(two_pass_stats_combine_block);
TW_REFUSED_FUNCTION(two_pass_stats_finalize_to_row);
TW_REFUSED_FUNCTION(two_pass_stats_finalize_to_face);
TW_REFUSED_FUNCTION(two_pass_stats_finalize_and_combine_to_face);
TW_REFUSED_FUNCTION(welford_update);
TW_REFUSED_FUNCTION(welford_update_rows);
TW_REFUSED_FUNCTION(welford_save_state);
TW_REFUSED_FUNCTION(welford_restore_state);
TW_REFUSED_FUNCTION(welford_finalize_to_row);
TW_REFUSED_FUNCTION(welford_finalize_to_face);
TW_REFUSED_FUNCTION(two_pass_stats_switch_group);

}  // namespace ckernel
