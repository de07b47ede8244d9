// The accessors of several tensors at once.
#pragma once

#include "api/tensor/tensor_accessor.h"
#include "api/tensor/tensor_accessor_args.h"

// Several tensors whose descriptions follow each other, with their addresses in consecutive runtime arguments.
template <uint32_t count, uint32_t first>
constexpr auto make_tensor_accessor_args_tuple() {
    if constexpr (count == 0) {
        return std::tuple<>();
    } else {
        using Args = TensorAccessorArgs<first>;
        return std::tuple_cat(std::tuple<Args>(),
                              make_tensor_accessor_args_tuple<count - 1, Args::next_compile_time_args_offset()>());
    }
}

template <typename... Args>
auto make_tensor_accessor_tuple(const std::tuple<Args...>& all, uint32_t argument) {
    return std::tuple<TensorAccessor<Args>...>{
        TensorAccessor<Args>(std::get<Args>(all), get_arg_val<uint32_t>(argument++))...};
}

// Older releases take the page sizes from consecutive compile-time arguments.
template <typename... Args>
auto make_tensor_accessor_tuple(const std::tuple<Args...>& all, uint32_t argument, uint32_t size_argument) {
    return std::tuple<TensorAccessor<Args>...>{TensorAccessor<Args>(
        std::get<Args>(all), get_arg_val<uint32_t>(argument++), kernel_compile_time_args[size_argument++])...};
}

template <typename... Accessors>
auto make_abstract_tensor_accessor_wrappers(const std::tuple<Accessors...>& all) {
    using Wrappers = std::array<AbstractTensorAccessorWrapper, sizeof...(Accessors)>;
    return std::apply([](const auto&... each) { return Wrappers{each...}; }, all);
}
