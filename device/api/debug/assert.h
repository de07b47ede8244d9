// Assertions are compiled in when TT_METAL_WATCHER or TT_METAL_LIGHTWEIGHT_KERNEL_ASSERTS is set.
#pragma once

#include "tw_device/call.h"

#ifdef TW_ASSERTS
#define ASSERT_ENABLED 1
#define ASSERT(condition, ...) \
    ((condition) ? void() : TW_CALL(ASSERT_FAILED, reinterpret_cast<uint32_t>("" #condition)))
#else
#define ASSERT_ENABLED 0
#define ASSERT(...) ((void)0)
#endif

#define LLK_ASSERT(condition, ...) ASSERT(condition)
