#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(xielu_tile, XIELU, UNARY_2, PLAIN);

}  // namespace ckernel
