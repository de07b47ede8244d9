// What a kernel sees before its first line. The macros that it starts from are written by src/compiler/prelude.c.
#pragma once

#define ARCH_BLACKHOLE 1
#define KERNEL_BUILD 1
#define TENSIX_FIRMWARE 1

using uint = unsigned int;
using std::size_t;

#ifdef COMPILE_FOR_TRISC

#include "llk_defs.h"

constexpr bool DST_ACCUM_MODE = TW_FP32_DEST;
#if TW_FULL_SYNC
#define DST_SYNC_MODE DstSync::SyncFull
#else
#define DST_SYNC_MODE DstSync::SyncHalf
#endif

#ifndef TRISC_UNPACK
constexpr auto MATH_FIDELITY = static_cast<ckernel::MathFidelity>(TW_PHASES == 1 ? 0 : TW_PHASES);
constexpr bool APPROX = TW_APPROXIMATE;
#endif

// The calls on CBs, Dest and tiles need an include, as they do for the vendor's compiler.
#include "ckernel.h"
#include "compat/entry.h"
#include "tw_device/vector/tile_ops.h"
#ifndef TRISC_UNPACK
#include "ckernel_sfpu.h"
#endif

#else

#include "api/dataflow/dataflow_api.h"

#endif
