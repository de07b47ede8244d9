#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(atan2_binary_tile, ATAN2, BINARY, PLAIN);

}  // namespace ckernel
