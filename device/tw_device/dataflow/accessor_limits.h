// The constants that a tensor's accessor shares with its arguments.
#pragma once

#include <cstddef>

namespace tensor_accessor {

constexpr size_t MAX_RANK = 8;
constexpr size_t UNKNOWN = ~size_t{0};

}  // namespace tensor_accessor
