#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(clamp_tile, CLAMP, UNARY_2, PLAIN);
TW_VECTOR_ALIAS(clamp_tile_int32, CLAMP_INT, UNARY_2, INT32);

}  // namespace ckernel
