// What the vendor has dropped from api/compute/compute_kernel_api.h, which includes this at its end.
#pragma once

#include "compat/dropped.h"

namespace ckernel {

TW_DROPPED_AND_REFUSED(store_compute_special_value_flags_to_l1, "0.71", "use get_compute_special_value_flags()")

}  // namespace ckernel
