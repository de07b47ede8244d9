// What data-movement and compute kernels have in common.
#pragma once

#include "api/alignment.h"
#include "api/debug/waypoint.h"
#include "api/kernel_thread_globals.h"
#include "hostdevcommon/kernel_structs.h"
#include "internal/circular_buffer_interface.h"
#include "noc/noc_parameters.h"
#include "risc_common.h"
#include "tw_device/tile_sizes.h"

// For kernels of either kind that open it.
namespace ckernel {}

namespace tw_device {
extern const uint32_t argument_slot;
}

TW_INLINE uint32_t get_arg_addr(int index) { return tw_device::argument_slot + 4 * index; }
TW_INLINE uint32_t get_common_arg_addr(int index) { return get_arg_addr(TW_MAX_ARGUMENTS + index); }

template <typename Value>
TW_INLINE Value get_arg_val(int index) {
    static_assert(sizeof(Value) == 4, "a runtime argument has four bytes");
    return *reinterpret_cast<Value*>(get_arg_addr(index));
}

template <typename Value>
TW_INLINE Value get_common_arg_val(int index) {
    return get_arg_val<Value>(TW_MAX_ARGUMENTS + index);
}
