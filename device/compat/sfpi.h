// What the vendor has dropped from SFPI.
#pragma once

#include "compat/dropped.h"

namespace sfpi {

// Not aliases, as GCC 12 misses some uses of a deprecated one.
struct s2vFloat16a : sFloat16a {
    TW_DROPPED("s2vFloat16a", "0.81 or earlier", "use sFloat16a")
    constexpr explicit s2vFloat16a(auto pattern) : sFloat16a(pattern) {}
};

struct s2vFloat16b : sFloat16b {
    TW_DROPPED("s2vFloat16b", "0.81 or earlier", "use sFloat16b")
    constexpr explicit s2vFloat16b(auto value) : sFloat16b(value) {}
};

}  // namespace sfpi
