#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(log1p_tile, LOG1P, UNARY, UNCHECKED);

}  // namespace ckernel
