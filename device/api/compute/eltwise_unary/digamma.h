#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(digamma_tile, DIGAMMA, UNARY, PLAIN);

}  // namespace ckernel
