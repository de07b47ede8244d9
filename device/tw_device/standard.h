// The standard headers that the vendor's bring in, and that kernels lean on. The build precompiles this file.
#pragma once

// The borrowed headers assume it.
#define _GNU_SOURCE 1

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
