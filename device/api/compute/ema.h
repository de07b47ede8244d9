#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_REFUSED_FUNCTION(ema_init);
TW_REFUSED_FUNCTION(ema_clear_previous_output);
TW_REFUSED_FUNCTION(ema_tile);

}  // namespace ckernel
