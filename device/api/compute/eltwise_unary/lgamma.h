#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(lgamma_stirling_tile, LGAMMA, UNARY, PLAIN);
TW_VECTOR_OP(lgamma_stirling_float_tile, LGAMMA_FROM_LOG, BINARY, PLAIN);
TW_VECTOR_OP(lgamma_adjusted_tile, LGAMMA_REFLECTED, TERNARY, PLAIN);

}  // namespace ckernel
