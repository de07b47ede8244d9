// What the vendor has dropped from the routines that run a kernel's own SFPI code.
#pragma once

#include "compat/dropped.h"
#include "tw_device/vector/sfpu_calls.h"

#define TW_SFPU_STEPS(family)                                                                     \
    template <auto...>                                                                            \
    TW_DROPPED_CALL(_llk_math_##family##_start_, "0.72", "use _llk_math_eltwise_sfpu_start_()")   \
    (uint32_t tile) {                                                                             \
        _llk_math_eltwise_sfpu_start_(tile);                                                      \
    }                                                                                             \
    TW_DROPPED_CALL(_llk_math_##family##_done_, "0.72", "use _llk_math_eltwise_sfpu_done_()")() { \
        _llk_math_eltwise_sfpu_done_();                                                           \
    }                                                                                             \
    TW_DROPPED_CALL(_llk_math_##family##_inc_dst_face_addr_, "0.72",                              \
                    "use _llk_math_eltwise_sfpu_inc_dst_face_addr_()")                            \
    () { _llk_math_eltwise_sfpu_inc_dst_face_addr_(); }

TW_SFPU_STEPS(eltwise_unary_sfpu)
TW_SFPU_STEPS(eltwise_binary_sfpu)
TW_SFPU_STEPS(eltwise_ternary_sfpu)

namespace ckernel::math {

// Only Wormhole has these.
TW_DROPPED_CALL(set_addr_mod_base, TW_NEVER, "delete the call")() {}
TW_DROPPED_CALL(clear_addr_mod_base, TW_NEVER, "delete the call")() {}

}  // namespace ckernel::math

TW_DROPPED_MACRO(SFPU_UNARY_INIT_FN_NO_ARGS, TW_NEVER, "use SFPU_UNARY_INIT_FN");
TW_DROPPED_MACRO(SFPU_UNARY_KERNEL_INIT, "0.74", "use SFPU_UNARY_INIT");
TW_DROPPED_MACRO(SFPU_INIT_KERNEL_CALL, "0.74", "use SFPU_UNARY_INIT_FN");
TW_DROPPED_MACRO(SFPU_UNARY_NO_PARAM_KERNEL_FN, "0.74", "use SFPU_UNARY_CALL");
TW_DROPPED_MACRO(SFPU_UNARY_ONE_PARAM_KERNEL_FN, "0.74", "use SFPU_UNARY_CALL");
TW_DROPPED_MACRO(SFPU_UNARY_TWO_PARAM_KERNEL_FN, "0.74", "use SFPU_UNARY_CALL");
TW_DROPPED_MACRO(SFPU_UNARY_THREE_PARAM_KERNEL_FN, "0.74", "use SFPU_UNARY_CALL");

#define TW_MENTION(name) static_cast<void>(tw_dropped_##name)
#define TW_OLDER_SFPU_CALL(function, mode, approximate, tile, ...) \
    SFPU_UNARY_CALL(, , function, (approximate), tile, VectorMode::mode __VA_OPT__(, ) __VA_ARGS__)

#define SFPU_UNARY_INIT_FN_NO_ARGS(...) TW_MENTION(SFPU_UNARY_INIT_FN_NO_ARGS), SFPU_BINARY_INIT_FN_NO_ARGS(__VA_ARGS__)
#define SFPU_UNARY_KERNEL_INIT(op, approximate) TW_MENTION(SFPU_UNARY_KERNEL_INIT), SFPU_UNARY_INIT(op);
#define SFPU_INIT_KERNEL_CALL(op, function, approximate) \
    TW_MENTION(SFPU_INIT_KERNEL_CALL), SFPU_UNARY_INIT_FN(op, function, (approximate))
#define SFPU_UNARY_NO_PARAM_KERNEL_FN(...) TW_MENTION(SFPU_UNARY_NO_PARAM_KERNEL_FN), TW_OLDER_SFPU_CALL(__VA_ARGS__)
#define SFPU_UNARY_ONE_PARAM_KERNEL_FN(...) TW_MENTION(SFPU_UNARY_ONE_PARAM_KERNEL_FN), TW_OLDER_SFPU_CALL(__VA_ARGS__)
#define SFPU_UNARY_TWO_PARAM_KERNEL_FN(...) TW_MENTION(SFPU_UNARY_TWO_PARAM_KERNEL_FN), TW_OLDER_SFPU_CALL(__VA_ARGS__)
#define SFPU_UNARY_THREE_PARAM_KERNEL_FN(...) \
    TW_MENTION(SFPU_UNARY_THREE_PARAM_KERNEL_FN), TW_OLDER_SFPU_CALL(__VA_ARGS__)
