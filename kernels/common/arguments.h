// A kernel's arguments as structs of uint32_t, declared in a header that the planner includes too.
// Include the dataflow or the compute API first.
#pragma once

#include <cstdint>

#include "common/argument_layout.h"

namespace tw {

template <typename Struct>
constexpr uint32_t words_in = sizeof(Struct) / sizeof(uint32_t);

namespace detail {

// As std::make_integer_sequence, whose header would add half to a small kernel's build.
template <uint32_t...>
struct Words {};
template <typename Struct>
using each_word = Words<__integer_pack(words_in<Struct>)...>;

template <typename Struct, uint32_t... word>
constexpr Struct settings(Words<word...>) {
    return {get_compile_time_arg_val(TW_ARG_SETTINGS + word)...};
}

template <typename Struct, uint32_t... word>
inline Struct common_args(uint32_t first, Words<word...>) {
    return {get_common_arg_val<uint32_t>(get_compile_time_arg_val(TW_ARG_TENSOR_COUNT) + first + word)...};
}

template <typename Struct, uint32_t... word>
inline Struct core_args(uint32_t first, Words<word...>) {
    return {get_arg_val<uint32_t>(first + word)...};
}

}  // namespace detail

template <typename Struct>
constexpr Struct settings() {
    return detail::settings<Struct>(detail::each_word<Struct>{});
}

// `first` counts the words that the planner passed before this struct.
template <typename Struct>
inline Struct common_args(uint32_t first = 0) {
    return detail::common_args<Struct>(first, detail::each_word<Struct>{});
}

template <typename Struct>
inline Struct core_args(uint32_t first = 0) {
    return detail::core_args<Struct>(first, detail::each_word<Struct>{});
}

template <uint32_t tensor_index>
inline uint32_t address() {
    return get_common_arg_val<uint32_t>(tensor_index);
}

#ifndef COMPILE_FOR_TRISC

template <uint32_t tensor_index>
constexpr auto accessor_args() {
    if constexpr (tensor_index == 0) {
        return TensorAccessorArgs<get_compile_time_arg_val(TW_ARG_FIRST_ACCESSOR)>();
    } else {
        return TensorAccessorArgs<accessor_args<tensor_index - 1>().next_compile_time_args_offset()>();
    }
}

template <uint32_t tensor_index>
inline auto tensor() {
    constexpr auto args = accessor_args<tensor_index>();
    return TensorAccessor(args, address<tensor_index>());
}

#endif

}  // namespace tw
