#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(selu_tile, SELU, UNARY_2, PLAIN);
TW_VECTOR_PACK_OP(selu_tile, SELU, UNARY_2, PLAIN);

}  // namespace ckernel
