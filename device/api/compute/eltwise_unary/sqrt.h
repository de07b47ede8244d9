#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(sqrt_tile, SQRT, UNARY, UNCHECKED);

}  // namespace ckernel
