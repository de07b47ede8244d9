#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(eq_int_tile, EQ_INT, BINARY, INTEGERS);
TW_VECTOR_OP(ne_int_tile, NE_INT, BINARY, INTEGERS);
TW_VECTOR_OP(lt_int_tile, LT_INT, BINARY, INTEGERS);
TW_VECTOR_OP(le_int_tile, LE_INT, BINARY, INTEGERS);
TW_VECTOR_OP(gt_int_tile, GT_INT, BINARY, INTEGERS);
TW_VECTOR_OP(ge_int_tile, GE_INT, BINARY, INTEGERS);

}  // namespace ckernel

#include "compat/binary_comp.h"
