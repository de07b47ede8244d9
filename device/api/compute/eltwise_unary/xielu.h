#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_REFUSED_FUNCTION(xielu_tile);
TW_REFUSED_FUNCTION(xielu_tile_init);

}  // namespace ckernel
