#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(clamped_silu_glu_tile, CLAMPED_SILU_GLU, BINARY_BY_MODE, PLAIN);

}  // namespace ckernel
