#pragma once

#include "tw_device/vector/tile_ops.h"

#define TW_HEAD_DEST_FIRST template <TW_FOR_DEST, bool approximate = false>
#define TW_FORM_DEST_FIRST TW_FORM_ACCURATE
#define TW_INIT_DEST_FIRST TW_INIT_ACCURATE

namespace ckernel {

TW_VECTOR_OP(gelu_tile, GELU, UNARY, FAST);
TW_VECTOR_PACK_OP(gelu_tile, GELU, UNARY, FAST);
TW_VECTOR_OP(gelu_tanh_tile, GELU_TANH, UNARY, DEST_FIRST);
TW_VECTOR_PACK_OP(gelu_tanh_tile, GELU_TANH, UNARY, DEST_FIRST);
TW_VECTOR_OP(gelu_derivative_tile, GELU_DERIVATIVE, UNARY, ACCURATE);

}  // namespace ckernel
