#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(add_int_tile, ADD_INT, BINARY, INTEGERS);

}  // namespace ckernel
