#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(xlogy_binary_tile, XLOGY, BINARY, PLAIN);

}  // namespace ckernel
