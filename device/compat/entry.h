// Compute kernels used to be written as `namespace NAMESPACE { void MAIN { ... } }`.
#pragma once

#include "compat/dropped.h"

TW_DROPPED_MACRO(MAIN, "0.67", "write void kernel_main() outside any namespace");

#define NAMESPACE tw_kernel
#define MAIN kernel_main() noexcept(tw_dropped_MAIN)
inline namespace tw_kernel {}
