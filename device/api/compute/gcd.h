#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(gcd_tile, GCD, BINARY, INT32);

}  // namespace ckernel
