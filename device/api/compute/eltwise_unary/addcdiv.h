#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(addcdiv_tile, ADDCDIV, TERNARY_1, FLOATS);

}  // namespace ckernel
