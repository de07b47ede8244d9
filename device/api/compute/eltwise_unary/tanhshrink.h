#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(tanhshrink_tile, TANHSHRINK, UNARY, PLAIN);

}  // namespace ckernel
