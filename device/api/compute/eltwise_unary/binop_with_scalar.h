#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

enum { ADD_UNARY, SUB_UNARY, MUL_UNARY, DIV_UNARY, RSUB_UNARY };

TW_VECTOR_ALIAS(binop_with_scalar_tile_init, ADD_SCALAR, INIT, ANY);
TW_VECTOR_ALIAS(add_unary_tile, ADD_SCALAR, UNARY_1, PLAIN);
TW_VECTOR_ALIAS(sub_unary_tile, SUB_SCALAR, UNARY_1, PLAIN);
TW_VECTOR_ALIAS(rsub_unary_tile, RSUB_SCALAR, UNARY_1, PLAIN);
TW_VECTOR_ALIAS(mul_unary_tile, MUL_SCALAR, UNARY_1, PLAIN);
TW_VECTOR_ALIAS(add_unary_tile_int32, ADD_SCALAR_INT, UNARY_1, INT32);
TW_VECTOR_ALIAS(sub_unary_tile_int32, SUB_SCALAR_INT, UNARY_1, INT32);

// As on the card, the parameter is the reciprocal of the divisor.
TW_VECTOR_ALIAS(div_unary_tile, DIV_SCALAR, UNARY_1, PLAIN);

}  // namespace ckernel
