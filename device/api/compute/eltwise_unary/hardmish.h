#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(hardmish_tile, HARDMISH, UNARY, PLAIN);

}  // namespace ckernel
