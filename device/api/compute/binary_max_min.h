#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(binary_max_tile, MAX, BINARY_BY_MODE, PLAIN);
TW_VECTOR_OP(binary_max_int32_tile, MAX_INT, BINARY, INT32);
TW_VECTOR_OP(binary_max_uint32_tile, MAX_INT, BINARY, UINT32);
TW_VECTOR_OP(binary_min_tile, MIN, BINARY_BY_MODE, PLAIN);
TW_VECTOR_OP(binary_min_int32_tile, MIN_INT, BINARY, INT32);
TW_VECTOR_OP(binary_min_uint32_tile, MIN_INT, BINARY, UINT32);

}  // namespace ckernel
