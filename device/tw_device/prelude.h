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

// Older kernels are written as `namespace NAMESPACE { void MAIN { ... } }`.
#define NAMESPACE tw_kernel
#define MAIN kernel_main()
inline namespace tw_kernel {}

#include "api/compute/common.h"

// The vendor's prelude brings in the vector unit's types and low-level calls.
#include "tw_device/vector/tile_ops.h"
#ifndef TRISC_UNPACK
#include "ckernel_sfpu.h"
#endif

#else

#include "api/dataflow/dataflow_api.h"

#endif
