#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_ALIAS(binary_shift_tile_init, SHIFT_LEFT, INIT, ANY);
TW_VECTOR_ALIAS(binary_left_shift_tile, SHIFT_LEFT, BINARY, INTEGERS);
TW_VECTOR_ALIAS(binary_right_shift_tile, SHIFT_RIGHT, BINARY, INTEGERS);
TW_VECTOR_ALIAS(binary_logical_right_shift_tile, SHIFT_RIGHT_LOGICAL, BINARY, INTEGERS);

}  // namespace ckernel
