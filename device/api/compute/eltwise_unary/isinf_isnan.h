#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(isinf_tile, ISINF, UNARY, PLAIN);
TW_VECTOR_OP(isposinf_tile, ISPOSINF, UNARY, PLAIN);
TW_VECTOR_OP(isneginf_tile, ISNEGINF, UNARY, PLAIN);
TW_VECTOR_OP(isnan_tile, ISNAN, UNARY, PLAIN);
TW_VECTOR_OP(isfinite_tile, ISFINITE, UNARY, PLAIN);

}  // namespace ckernel
