#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

enum class TopkTieOrder : uint8_t { Unset, Ascending, Descending };

constexpr TopkTieOrder topk_tie_order_from_global_direction(bool descending) {
    return descending ? TopkTieOrder::Descending : TopkTieOrder::Ascending;
}

TW_REFUSED_FUNCTION(topk_local_sort);
TW_REFUSED_FUNCTION(topk_merge);
TW_REFUSED_FUNCTION(topk_rebuild);
TW_REFUSED_FUNCTION(topk_tile_init);
TW_REFUSED_FUNCTION(topk_fuse_tile);
TW_REFUSED_FUNCTION(topk_defuse_tile);
TW_REFUSED_FUNCTION(topk_stamp_local_positions);
TW_REFUSED_FUNCTION(topk_stamp_tile_rank_range);
TW_REFUSED_FUNCTION(topk_canonicalize_negzero_values);
TW_REFUSED_FUNCTION(topk_strip_rank_tags);
TW_REFUSED_FUNCTION(topk_finalize_uint16_indices);
TW_REFUSED_FUNCTION(topk_uint16_prepare_value_tile_for_pack);
TW_REFUSED_FUNCTION(topk_uint16_move_dest_tile_to_pack_half);

}  // namespace ckernel
