#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(erf_tile, ERF, UNARY, FAST);
TW_VECTOR_OP(erfc_tile, ERFC, UNARY, FAST);

}  // namespace ckernel
