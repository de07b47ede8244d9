#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(hardsigmoid_tile, HARDSIGMOID, UNARY, PLAIN);
TW_VECTOR_PACK_OP(hardsigmoid_tile, HARDSIGMOID, UNARY, PLAIN);
TW_VECTOR_OP(softsign_tile, SOFTSIGN, UNARY, PLAIN);
TW_VECTOR_OP(celu_tile, CELU, UNARY_2, PLAIN);
TW_VECTOR_OP(softshrink_tile, SOFTSHRINK, UNARY_1, PLAIN);
TW_VECTOR_OP(hardshrink_tile, HARDSHRINK, UNARY_1, PLAIN);

}  // namespace ckernel
