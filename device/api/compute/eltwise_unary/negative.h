#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(negative_tile, NEGATIVE, UNARY, PLAIN);
TW_VECTOR_ALIAS(negative_tile_int32, NEGATIVE_INT, UNARY, INT32);

}  // namespace ckernel
