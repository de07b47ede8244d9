#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(elu_tile, ELU, UNARY_1, PLAIN);

}  // namespace ckernel
