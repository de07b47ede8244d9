#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_REFUSED_FUNCTION(sfpu_sum_int_init);
TW_REFUSED_FUNCTION(sfpu_sum_int_col);
TW_REFUSED_FUNCTION(sfpu_sum_int_row);
TW_REFUSED_FUNCTION(sfpu_add_int);

}  // namespace ckernel
