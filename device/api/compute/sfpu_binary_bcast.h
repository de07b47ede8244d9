#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_ALIAS(sfpu_bcast_col_init, ADD_COLUMN, INIT, ANY);
TW_VECTOR_OP(sfpu_add_bcast_col, ADD_COLUMN, IN_PLACE, PLAIN);
TW_VECTOR_OP(sfpu_sub_bcast_col, SUB_COLUMN, IN_PLACE, PLAIN);
TW_VECTOR_OP(sfpu_mul_bcast_col, MUL_COLUMN, IN_PLACE, PLAIN);
TW_VECTOR_ALIAS(sfpu_bcast_row_init, ADD_ROW, INIT, ANY);
TW_VECTOR_OP(sfpu_add_bcast_row, ADD_ROW, IN_PLACE, PLAIN);
TW_VECTOR_OP(sfpu_sub_bcast_row, SUB_ROW, IN_PLACE, PLAIN);
TW_VECTOR_OP(sfpu_mul_bcast_row, MUL_ROW, IN_PLACE, PLAIN);
TW_VECTOR_ALIAS(sfpu_bcast_init, ADD_COLUMN, INIT, ANY);

template <BroadcastType axis, EltwiseBinaryType operation, TW_FOR_DEST>
ALWI void sfpu_bcast(uint32_t tile, uint32_t other) {
    static_assert(axis == BroadcastType::COL || axis == BroadcastType::ROW, "sfpu_bcast repeats a column or a row");
    static_assert(operation == ELWADD || operation == ELWSUB || operation == ELWMUL,
                  "sfpu_bcast adds, subtracts or multiplies");
    if constexpr (operation == ELWADD) {
        axis == BroadcastType::COL ? sfpu_add_bcast_col(tile, other) : sfpu_add_bcast_row(tile, other);
    } else if constexpr (operation == ELWSUB) {
        axis == BroadcastType::COL ? sfpu_sub_bcast_col(tile, other) : sfpu_sub_bcast_row(tile, other);
    } else {
        axis == BroadcastType::COL ? sfpu_mul_bcast_col(tile, other) : sfpu_mul_bcast_row(tile, other);
    }
}

TW_REFUSED_FUNCTION(sfpu_normalize_bcast_col);
TW_REFUSED_FUNCTION(sfpu_normalize_bcast_col_two_tiles);
TW_REFUSED_FUNCTION(sfpu_residual_normalize_bcast_col);
TW_REFUSED_FUNCTION(sfpu_normalize_bcast_scalar);
TW_REFUSED_FUNCTION(sfpu_normalize_bcast_scalar_init);

}  // namespace ckernel
