// Rounding addresses up.
#pragma once

#include <stdint.h>

constexpr uint32_t align(uint32_t address, uint32_t unit) { return (address + unit - 1) / unit * unit; }
constexpr uint32_t align_power_of_2(uint32_t address, uint32_t unit) { return (address + unit - 1) & -unit; }
constexpr bool is_power_of_2(uint32_t number) { return __builtin_popcount(number) == 1; }
