// What every compute header stands on. tw_device/prelude.h adds what depends on the thread or the launch.
#pragma once

#include "internal/risc_attribs.h"
#include "llk_defs.h"
#include "tw_device/call.h"

#define ALWI inline __attribute__((always_inline))

// The last parameter of an init: the caller's line, which only the vendor's debugging tools read.
#define TW_CALL_LINE uint32_t = 0

using namespace ckernel;
