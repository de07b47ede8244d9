// What every compute header stands on. A compute kernel is built once for each of its three threads, and UNPACK, MATH
// and PACK keep a statement for one of them.
//
// The build defines DST_ACCUM_MODE and DST_SYNC_MODE, and for math and pack APPROX and MATH_FIDELITY.
#pragma once

#include "internal/risc_attribs.h"
#include "llk_defs.h"
#include "tw_device/call.h"

#define ALWI inline __attribute__((always_inline))

// The last parameter of an init: the caller's line, which only the vendor's debugging tools read.
#define TW_CALL_LINE uint32_t = 0

#ifdef TRISC_UNPACK
#define UNPACK(...) __VA_ARGS__
#else
#define UNPACK(...)
#endif

#ifdef TRISC_MATH
#define MATH(...) __VA_ARGS__
#else
#define MATH(...)
#endif

#ifdef TRISC_PACK
#define PACK(...) __VA_ARGS__
#else
#define PACK(...)
#endif

using namespace ckernel;
