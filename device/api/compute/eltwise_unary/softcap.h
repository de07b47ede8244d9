#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(softcap_tile, SOFTCAP, UNARY_2, PLAIN);

}  // namespace ckernel
