#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(erfinv_tile, ERFINV, UNARY, PLAIN);

}  // namespace ckernel
