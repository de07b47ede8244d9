#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(prelu_tile, PRELU, UNARY_1, PLAIN);

}  // namespace ckernel
