// <algorithm> would take several times as long to compile as the rest of a kernel.
#pragma once

#include <cstdint>

namespace tw {

constexpr uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }
constexpr uint32_t divide_up(uint32_t a, uint32_t b) { return (a + b - 1) / b; }

}  // namespace tw
