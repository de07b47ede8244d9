// What the vendor has dropped from api/compute/tilize.h, which includes this at its end.
#pragma once

#include "compat/dropped.h"

namespace ckernel {

TW_DROPPED_CALL(tilize_uninit_with_dt, "0.80", "call tilize_uninit(), then reconfig_data_format_srca()")
(uint32_t old_cb, uint32_t cb, uint32_t out_cb) {
    tilize_uninit(old_cb, out_cb);
    reconfig_data_format_srca(old_cb, cb);
}

}  // namespace ckernel
