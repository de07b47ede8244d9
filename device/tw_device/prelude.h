// What a kernel sees before its first line, beyond its precompiled header: all that depends on the launch. The macros
// that it starts from are written by src/compiler/prelude.c.
//
// The precompiled headers declare some of these constants `extern const`. They are still folded wherever they are used.
#pragma once

#include "api/compile_time_args.h"
#include "api/debug/assert.h"
#include "tw_device/cb_tables.h"

// The vendor's headers bring the zones to every processor but this one.
#ifndef TRISC_MATH
#include "api/debug/kernel_profiler.hpp"
#endif

#define ARCH_BLACKHOLE 1
#define KERNEL_BUILD 1
#define TENSIX_FIRMWARE 1

using uint = unsigned int;
using std::size_t;

constexpr uint32_t tw_device::argument_slot = TW_ARGUMENT_SLOT(PROCESSOR_INDEX);

#ifdef COMPILE_FOR_TRISC

#include "tw_device/compute/threads.h"

constexpr uint32_t cb_addr_shift = TW_COMPUTE_CB_SHIFT;

constexpr bool DST_ACCUM_MODE = TW_FP32_DEST;
template <auto...>
struct tw_device::LaunchDest {
    static constexpr bool is_wide = DST_ACCUM_MODE;
};

#if TW_FULL_SYNC
#define DST_SYNC_MODE DstSync::SyncFull
#else
#define DST_SYNC_MODE DstSync::SyncHalf
#endif

#ifdef TRISC_UNPACK

namespace tw_device {
constexpr bool approximate_build = false;
}

#else

constexpr auto MATH_FIDELITY = static_cast<ckernel::MathFidelity>(TW_PHASES == 1 ? 0 : TW_PHASES);
constexpr bool APPROX = TW_APPROXIMATE;

namespace tw_device {
constexpr bool approximate_build = APPROX;
}

#include "ckernel_sfpu.h"

#endif

#else

constexpr uint32_t cb_addr_shift = 0;

constexpr uint8_t noc_index = NOC_INDEX;
constexpr uint8_t noc_mode = NOC_MODE;

// In dynamic mode a processor has two of the four command buffers: one for all writes, and one for reads and
// increments.
constexpr uint32_t write_reg_cmd_buf = noc_mode == DM_DYNAMIC_NOC ? write_cmd_buf : 2;
constexpr uint32_t write_at_cmd_buf = noc_mode == DM_DYNAMIC_NOC ? read_cmd_buf : 3;

template <bool in_dram>
struct tw_device::Banks {
    static constexpr uint32_t count = in_dram ? NUM_DRAM_BANKS : NUM_L1_BANKS;
};

#include "api/dataflow/dataflow_api.h"

#endif
