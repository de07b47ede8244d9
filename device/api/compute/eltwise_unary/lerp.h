#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(lerp_tile, LERP, TERNARY, FLOATS);

}  // namespace ckernel
