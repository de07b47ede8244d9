// How a planner lays out a kernel's arguments. Planners in C and kernels both include this.
//
//   compile time: the four words below, the settings, then TensorAccessorArgs for each tensor (not for compute)
//   common:       each tensor's address, then the op's own words
#pragma once

enum {
    TW_ARG_TENSOR_COUNT,
    TW_ARG_FIRST_ACCESSOR,
    // ttnn's program cache ignores the number of runtime arguments, and would overrun a shorter list.
    TW_ARG_COMMON_COUNT,
    TW_ARG_CORE_COUNT,
    TW_ARG_SETTINGS
};
