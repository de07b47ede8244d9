#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(bitwise_and_tile, AND_SCALAR, UNARY_1, INTEGERS);
TW_VECTOR_OP(bitwise_or_tile, OR_SCALAR, UNARY_1, INTEGERS);
TW_VECTOR_OP(bitwise_xor_tile, XOR_SCALAR, UNARY_1, INTEGERS);

}  // namespace ckernel
