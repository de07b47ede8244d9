#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(sub_int_tile, SUB_INT, BINARY, INTEGERS);
TW_VECTOR_OP(rsub_int_tile, RSUB_INT, BINARY, INTEGERS);

}  // namespace ckernel
