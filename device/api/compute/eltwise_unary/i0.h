#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(i0_tile, I0, UNARY, PLAIN);

}  // namespace ckernel
