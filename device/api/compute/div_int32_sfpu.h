#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(div_int32_tile, DIV_INT, BINARY, INT32);

}  // namespace ckernel
