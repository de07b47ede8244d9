#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(snake_beta_tile, SNAKE_BETA, TERNARY, FLOATS);

}  // namespace ckernel
