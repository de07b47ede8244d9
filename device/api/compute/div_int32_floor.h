#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(div_int32_floor_tile, DIV_FLOOR_INT, BINARY, INT32);
TW_VECTOR_OP(div_int32_trunc_tile, DIV_TRUNC_INT, BINARY, INT32);

}  // namespace ckernel
