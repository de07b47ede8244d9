#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(mul_int_tile, MUL_INT, BINARY, INTEGERS);

}  // namespace ckernel
