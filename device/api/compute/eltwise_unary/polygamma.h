#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_REFUSED_FUNCTION(polygamma_tile);
TW_REFUSED_FUNCTION(polygamma_tile_init);

}  // namespace ckernel
