#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(softplus_tile, SOFTPLUS, UNARY_3, PLAIN);
TW_VECTOR_PACK_OP(softplus_tile, SOFTPLUS, UNARY_3, PLAIN);

}  // namespace ckernel
