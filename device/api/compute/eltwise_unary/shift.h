#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(left_shift_tile, SHIFT_LEFT_SCALAR, UNARY_1, INTEGERS);
TW_VECTOR_OP(right_shift_tile, SHIFT_RIGHT_SCALAR, UNARY_1, INTEGERS);

}  // namespace ckernel
