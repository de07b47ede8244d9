#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(tanh_derivative_tile, TANH_DERIVATIVE, UNARY, ACCURATE);

}  // namespace ckernel
