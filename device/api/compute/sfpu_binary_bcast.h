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
template <BroadcastType axis>
ALWI void sfpu_bcast_init() {
    axis == BroadcastType::COL ? sfpu_bcast_col_init() : sfpu_bcast_row_init();
}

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

// The card keeps the steps between in registers, which only a 32-bit Dest can stand in for.
template <typename = void>
ALWI void sfpu_normalize_bcast_col(uint32_t tile, uint32_t mean, uint32_t scale) {
    if constexpr (!DST_ACCUM_MODE) {
        TW_REFUSE("sfpu_normalize_bcast_col without fp32_dest_acc_en");
    }
    sfpu_sub_bcast_col(tile, mean);
    sfpu_mul_bcast_col(tile, scale);
}

template <typename = void>
ALWI void sfpu_normalize_bcast_col_two_tiles(uint32_t first, uint32_t second, uint32_t mean, uint32_t scale) {
    sfpu_normalize_bcast_col(first, mean, scale);
    sfpu_normalize_bcast_col(second, mean, scale);
}

template <typename = void>
ALWI void sfpu_residual_normalize_bcast_col(uint32_t tile, uint32_t residual, uint32_t mean, uint32_t scale) {
    MATH(tw_device::vector_binary(TW_VECTOR_ADD | TW_VECTOR_VARIANT, tile, residual, tile));
    sfpu_normalize_bcast_col(tile, mean, scale);
}

TW_REFUSED_FUNCTION(sfpu_normalize_bcast_scalar);
TW_REFUSED_FUNCTION(sfpu_normalize_bcast_scalar_init);

}  // namespace ckernel
