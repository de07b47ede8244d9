#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(cbrt_tile, CBRT, UNARY, PLAIN);

}  // namespace ckernel
