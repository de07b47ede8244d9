#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_REFUSED_FUNCTION(situ_glu_tile);
TW_REFUSED_FUNCTION(situ_glu_tile_init);

}  // namespace ckernel
