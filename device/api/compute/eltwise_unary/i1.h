#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(i1_tile, I1, UNARY, PLAIN);

}  // namespace ckernel
