#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(logaddexp2_binary_tile, LOGADDEXP2, BINARY, PLAIN);

}  // namespace ckernel
