#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(remainder_binary_tile, REMAINDER, BINARY, PLAIN);
TW_VECTOR_OP(remainder_int32_tile, REMAINDER_INT, BINARY, INT32);
TW_VECTOR_OP(remainder_uint32_tile, REMAINDER_INT, BINARY, UINT32);

}  // namespace ckernel
