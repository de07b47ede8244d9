#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(add_binary_tile, ADD, BINARY, ROUNDED);
TW_VECTOR_OP(sub_binary_tile, SUB, BINARY, ROUNDED);
TW_VECTOR_OP(rsub_binary_tile, RSUB, BINARY, ROUNDED);
TW_VECTOR_OP(mul_binary_tile, MUL, BINARY, PLAIN);
TW_VECTOR_OP(div_binary_tile, DIV, BINARY, PLAIN);
TW_VECTOR_OP(power_binary_tile, POWER, BINARY, PLAIN);
TW_VECTOR_OP(eq_binary_tile, EQ, BINARY, PLAIN);
TW_VECTOR_OP(ne_binary_tile, NE, BINARY, PLAIN);
TW_VECTOR_OP(lt_binary_tile, LT, BINARY, PLAIN);
TW_VECTOR_OP(le_binary_tile, LE, BINARY, PLAIN);
TW_VECTOR_OP(gt_binary_tile, GT, BINARY, PLAIN);
TW_VECTOR_OP(ge_binary_tile, GE, BINARY, PLAIN);

}  // namespace ckernel
