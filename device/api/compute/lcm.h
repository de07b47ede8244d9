#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(lcm_tile, LCM, BINARY, INT32);

}  // namespace ckernel
