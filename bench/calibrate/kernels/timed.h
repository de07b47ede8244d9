// What the data-movement kernels here share. Each times a region, and leaves its start and end in an L1 tensor.
// Common arguments: that tensor's address, the number of transfers and their size. CB 0 is the data, CB 1 scratch.
#pragma once

#include <type_traits>

#include "api/dataflow/dataflow_api.h"

FORCE_INLINE uint32_t wall_clock() { return reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L); }
FORCE_INLINE uint32_t arg(uint32_t index) { return get_arg_val<uint32_t>(index); }
FORCE_INLINE uint32_t transfer_count() { return get_common_arg_val<uint32_t>(1); }
FORCE_INLINE uint32_t transfer_bytes() { return get_common_arg_val<uint32_t>(2); }

FORCE_INLINE volatile tt_l1_ptr uint32_t *words_at(uint32_t address) {
    return reinterpret_cast<volatile tt_l1_ptr uint32_t *>(address);
}

template <typename Region>
FORCE_INLINE void time_from(uint32_t start, Region region) {
    region();
    const uint32_t end = wall_clock();
    volatile tt_l1_ptr uint32_t *result = words_at(get_common_arg_val<uint32_t>(0));
    result[0] = start;
    result[1] = end;
}

// A zone's length includes one of the profiler's marks.
template <typename Region>
FORCE_INLINE void time_by_zone(Region region) {
    const uint32_t start = wall_clock();
    DeviceZoneScopedN("timed");
    time_from(start, region);
}

// The measured kernels had their size as a compile-time constant. One build holds the code for every size.
template <uint32_t bytes = 64, typename Body>
void with_constant_size(Body body) {
    if (transfer_bytes() == bytes) {
        body(std::integral_constant<uint32_t, bytes>());
    } else if constexpr (bytes < 524288) {
        with_constant_size<2 * bytes>(body);
    }
}

// A multicast address for runtime arguments x0, y0, x1, y1, which NoC 1 wants the other way round.
FORCE_INLINE uint64_t rectangle_at(uint32_t address) {
    return noc_index ? get_noc_multicast_addr(arg(2), arg(3), arg(0), arg(1), address)
                     : get_noc_multicast_addr(arg(0), arg(1), arg(2), arg(3), address);
}

template <bool loopback>
FORCE_INLINE void multicast(uint32_t source, uint64_t rectangle, uint32_t bytes, uint32_t receivers, bool linked) {
    if constexpr (loopback) {
        noc_async_write_multicast_loopback_src(source, rectangle, bytes, receivers, linked);
    } else {
        noc_async_write_multicast(source, rectangle, bytes, receivers, linked);
    }
}

template <bool reads>
FORCE_INLINE void barrier() {
    if constexpr (reads) {
        noc_async_read_barrier();
    } else {
        noc_async_write_barrier();
    }
}
