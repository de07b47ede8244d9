// What any processor can ask of its core: coordinates, the clock and the data cache.
#pragma once

#include "internal/mod_div_lib.h"
#include "internal/risc_attribs.h"
#include "tw_device/call.h"

#define MEM_L1_BASE 0
#define MEM_L1_SIZE TW_L1_BYTES
#define MEM_ZEROS_BASE TW_ZEROS_BASE
#define MEM_ZEROS_SIZE 512
static_assert(MEM_ZEROS_SIZE == TW_ZEROS_BYTES, "a plain int, as the vendor's is");

#define RISCV_DEBUG_REG_WALL_CLOCK_L TW_WALL_CLOCK_LOW
#define RISCV_DEBUG_REG_WALL_CLOCK_H TW_WALL_CLOCK_HIGH

enum class ProgrammableCoreType : uint8_t { TENSIX, ACTIVE_ETH, IDLE_ETH };

namespace tw_device {

// An array in the firmware's RAM that needs neither storage nor a constructor.
template <size_t offset>
struct FirmwareBytes {
    TW_INLINE uint8_t operator[](uint32_t index) const {
        return reinterpret_cast<const uint8_t*>(TW_PRIVATE_BASE + offset)[index];
    }
};

}  // namespace tw_device

constexpr tw_device::FirmwareBytes<offsetof(tw_firmware, my_x)> my_x;
constexpr tw_device::FirmwareBytes<offsetof(tw_firmware, my_y)> my_y;

TW_INLINE uint8_t get_absolute_logical_x() { return tw_device::firmware().logical_x; }
TW_INLINE uint8_t get_absolute_logical_y() { return tw_device::firmware().logical_y; }
// Relative to the sub-device, and there is only one.
TW_INLINE uint8_t get_relative_logical_x() { return get_absolute_logical_x(); }
TW_INLINE uint8_t get_relative_logical_y() { return get_absolute_logical_y(); }

TW_INLINE void invalidate_l1_cache() { asm volatile("fence" ::: "memory"); }

TW_INLINE uint32_t reg_read(uint32_t address) { return *reinterpret_cast<volatile uint32_t*>(address); }
TW_INLINE uint32_t get_timestamp_32b() { return reg_read(TW_WALL_CLOCK_LOW); }

// Reading the low word latches the high one.
TW_INLINE uint64_t get_timestamp() {
    const uint32_t low = get_timestamp_32b();
    return uint64_t{reg_read(TW_WALL_CLOCK_HIGH)} << 32 | low;
}

TW_INLINE void riscv_wait(uint32_t cycles) {
    const uint32_t start = get_timestamp_32b();
    while (get_timestamp_32b() - start < cycles) {
    }
}
