#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_REFUSED_FUNCTION(clamped_silu_glu_tile);
TW_REFUSED_FUNCTION(clamped_silu_glu_tile_init);

}  // namespace ckernel
