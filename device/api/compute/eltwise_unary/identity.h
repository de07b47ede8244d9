#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(identity_tile, IDENTITY, UNARY, PLAIN);
TW_VECTOR_ALIAS(identity_tile_uint32, IDENTITY_INT, UNARY, UINT32);

}  // namespace ckernel
