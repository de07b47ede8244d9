#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_REFUSED_FUNCTION(nextafter_binary_tile);
TW_REFUSED_FUNCTION(nextafter_binary_tile_init);
TW_REFUSED_FUNCTION(nextafter_bf16_binary_tile);
TW_REFUSED_FUNCTION(nextafter_bf16_binary_tile_init);

}  // namespace ckernel
