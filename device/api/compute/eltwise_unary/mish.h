#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(mish_tile, MISH, UNARY, ACCURATE);

}  // namespace ckernel
