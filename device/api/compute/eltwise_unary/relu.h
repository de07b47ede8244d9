#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(relu_tile, RELU, UNARY, PLAIN);
TW_VECTOR_ALIAS(relu_tile_int32, RELU_INT, UNARY, INT32);
TW_VECTOR_OP(relu_min_tile, RELU_MIN, UNARY_1, PLAIN);
TW_VECTOR_ALIAS(relu_min_tile_int32, RELU_MIN_INT, UNARY_1, INT32);
TW_VECTOR_ALIAS(relu_min_tile_uint32, RELU_MIN_INT, UNARY_1, UINT32);
TW_VECTOR_ALIAS(relu_min_tile_uint16, RELU_MIN_INT, UNARY_1, UINT16);
TW_VECTOR_OP(relu_max_tile, RELU_MAX, UNARY_1, PLAIN);
TW_VECTOR_ALIAS(relu_max_tile_int32, RELU_MAX_INT, UNARY_1, INT32);
TW_VECTOR_ALIAS(relu_max_tile_uint32, RELU_MAX_INT, UNARY_1, UINT32);
TW_VECTOR_ALIAS(relu_max_tile_uint16, RELU_MAX_INT, UNARY_1, UINT16);
TW_VECTOR_PACK_OP(relu_max_tile, RELU_MAX, UNARY_1, PLAIN);
TW_VECTOR_OP(leaky_relu_tile, LEAKY_RELU, UNARY_1, PLAIN);
TW_VECTOR_ALIAS(leaky_relu_tile, LEAKY_RELU, UNARY, PLAIN);

}  // namespace ckernel
