#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_OP(fmod_binary_tile, FMOD, BINARY, PLAIN);
TW_VECTOR_OP(fmod_int32_tile, FMOD_INT, BINARY, INT32);

}  // namespace ckernel
