// What the vendor has dropped from the math thread's low-level calls.
#pragma once

#include "compat/dropped.h"

template <auto... choices>
TW_DROPPED_CALL(llk_math_eltwise_binary_init_with_operands, "0.72", "use llk_math_eltwise_binary_init()")
(uint32_t, uint32_t, uint32_t adds_to_dest = 0) {
    llk_math_eltwise_binary_init<choices...>(adds_to_dest);
}
