#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(bitwise_not_tile, NOT, UNARY, INT32);

}  // namespace ckernel
