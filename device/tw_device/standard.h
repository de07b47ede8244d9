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

// The standard headers' inline functions use templates. GCC leaves those to be instantiated at the end of every build,
// even from a precompiled header, unless it has had to evaluate them.
namespace tw_device {

template <typename... Integers>
constexpr bool evaluate_atomics() {
    (static_cast<void>(std::atomic<Integers>(0)), ...);
    return true;
}

template <typename Letter>
constexpr bool evaluate_view() {
    using Traits = std::char_traits<Letter>;
    const Letter text[1] = {};
    const std::basic_string_view<Letter> view(text, 1);
    return view.size() == view.length() && Traits::find(view.data(), 1, 0) && !Traits::length(text) &&
           !Traits::compare(text, text, 1);
}

static_assert(evaluate_atomics<bool, char, signed char, unsigned char, short, unsigned short, int, unsigned, long,
                               unsigned long, long long, unsigned long long, wchar_t, char16_t, char32_t>());
static_assert(evaluate_view<char>() && evaluate_view<wchar_t>() && evaluate_view<char16_t>() &&
              evaluate_view<char32_t>());

}  // namespace tw_device
