// A kernel's compile-time arguments, by position and by name.
#pragma once

#include "tw_device/call.h"

template <typename Item, typename... Values>
constexpr std::array<Item, sizeof...(Values)> make_array(Values... values) {
    return {static_cast<Item>(values)...};
}

constexpr std::array<uint32_t, TW_COMPILE_TIME_ARG_COUNT> kernel_compile_time_args{{KERNEL_COMPILE_TIME_ARGS}};

template <uint32_t index>
constexpr uint32_t get_ct_arg() {
    static_assert(index < TW_COMPILE_TIME_ARG_COUNT, "the launch gives fewer compile-time arguments than are read");
    return kernel_compile_time_args[index];
}

#define get_compile_time_arg_val(index) get_ct_arg<(index)>()

namespace tw_device {

struct NamedArgument {
    const char* name;
    uint32_t value;
};

constexpr NamedArgument named_arguments[] = {
#ifdef KERNEL_COMPILE_TIME_ARG_MAP
    KERNEL_COMPILE_TIME_ARG_MAP,
#endif
    {nullptr, 0}};

// Not constexpr, so that the compiler's complaint is this name. A look-up that is left until the kernel runs fails
// then.
TW_INLINE uint32_t the_launch_gives_no_compile_time_argument_of_this_name() {
    TW_CALL(ASSERT_FAILED, reinterpret_cast<uint32_t>("the launch gives a compile-time argument of this name"));
    return 0;
}

constexpr uint32_t named_argument(const char* name, size_t length) {
    for (const NamedArgument* argument = named_arguments; argument->name; ++argument) {
        if (__builtin_strlen(argument->name) == length && __builtin_memcmp(argument->name, name, length) == 0) {
            return argument->value;
        }
    }
    return the_launch_gives_no_compile_time_argument_of_this_name();
}

}  // namespace tw_device

constexpr uint32_t get_named_compile_time_arg_val(std::string_view name) {
    return tw_device::named_argument(name.data(), name.size());
}
