#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_REFUSED_FUNCTION(dropout_tile);
TW_REFUSED_FUNCTION(dropout_kernel_init);

}  // namespace ckernel
