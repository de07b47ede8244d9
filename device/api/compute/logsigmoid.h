#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

// The operands are x and exp(-x).
TW_VECTOR_OP(logsigmoid_tile, LOGSIGMOID, BINARY, PLAIN);

}  // namespace ckernel
