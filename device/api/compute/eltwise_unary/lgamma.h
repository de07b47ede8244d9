#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_REFUSED_FUNCTION(lgamma_stirling_tile);
TW_REFUSED_FUNCTION(lgamma_stirling_tile_init);
TW_REFUSED_FUNCTION(lgamma_stirling_float_tile);
TW_REFUSED_FUNCTION(lgamma_stirling_float_tile_init);
TW_REFUSED_FUNCTION(lgamma_adjusted_tile);
TW_REFUSED_FUNCTION(lgamma_adjusted_tile_init);

}  // namespace ckernel
