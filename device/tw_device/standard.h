// The standard headers that the vendor's bring in, and that kernels lean on.

// Our own headers need the language of C++20. Kernels get the library of C++17, as they do from the vendor.
#undef __cplusplus
#define __cplusplus 201703L
#undef __cpp_char8_t
#undef __cpp_concepts
#undef __cpp_impl_three_way_comparison
#undef __cpp_impl_coroutine
#undef __cpp_constexpr_dynamic_alloc

// The borrowed headers are for Linux. They assume its extensions, and must be told that there are no threads.
#define _GNU_SOURCE 1
#include <bits/c++config.h>
#undef _GLIBCXX_HAS_GTHREADS
#undef _GLIBCXX_HAVE_LINUX_FUTEX

// GCC 12 makes an atomic store an exchange, which private RAM does not take. The vendor's compiler makes it a store.
#define __atomic_store_n(pointer, value, order) ::tw_device::store_atomically(pointer, value, order)

namespace tw_device {

template <typename Value, typename Given>
inline __attribute__((always_inline)) void store_atomically(volatile Value* pointer, Given value, int order) {
    __atomic_thread_fence(order);
    *pointer = value;
}

}  // namespace tw_device

#include <algorithm>
#include <array>
#include <atomic>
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
