#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(sin_tile, SIN, UNARY, PLAIN);
TW_VECTOR_OP(cos_tile, COS, UNARY, PLAIN);
TW_VECTOR_OP(tan_tile, TAN, UNARY, PLAIN);
TW_VECTOR_OP(asin_tile, ASIN, UNARY, PLAIN);
TW_VECTOR_OP(acos_tile, ACOS, UNARY, PLAIN);
TW_VECTOR_OP(atan_tile, ATAN, UNARY, PLAIN);
TW_VECTOR_OP(sinh_tile, SINH, UNARY, PLAIN);
TW_VECTOR_OP(cosh_tile, COSH, UNARY, PLAIN);
TW_VECTOR_OP(asinh_tile, ASINH, UNARY, PLAIN);
TW_VECTOR_OP(acosh_tile, ACOSH, UNARY, PLAIN);
TW_VECTOR_OP(atanh_tile, ATANH, UNARY, PLAIN);

}  // namespace ckernel
