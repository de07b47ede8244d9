#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(situ_glu_tile, SITU_GLU, BINARY_BY_MODE, PLAIN);

}  // namespace ckernel
