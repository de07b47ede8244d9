// What the vendor has dropped from its functions of an SFPI vector.
#pragma once

#include "compat/dropped.h"

namespace ckernel::sfpu {

template <int refinements = 2>
TW_DROPPED("_sfpu_reciprocal_", "0.81 or earlier", "use sfpu_reciprocal_iter() after sfpu_reciprocal_init()")
TW_INLINE sfpi::vFloat _sfpu_reciprocal_(sfpi::vFloat x) {
    return tw_device::reciprocal(x, refinements);
}

template <bool fp32_dest = false>
TW_DROPPED("_sfpu_exp_21f_", "0.81 or earlier", "use _sfpu_exp_21f_bf16_()")
TW_INLINE sfpi::vFloat _sfpu_exp_21f_(sfpi::vFloat x) {
    return _sfpu_exp_21f_bf16_<fp32_dest>(x);
}

}  // namespace ckernel::sfpu
