#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(logaddexp_binary_tile, LOGADDEXP, BINARY, PLAIN);

}  // namespace ckernel
