// Sends values to the host, which formats them.
#pragma once

#include "tw_abi/print.h"
#include "tw_device/call.h"

namespace tw_device {

TW_INLINE void print(tw_print_kind kind, uint64_t value, uint32_t argument) {
    TW_CALL(PRINT, kind, value, value >> 32, argument, 0, 0);
}

// The host can read a literal for itself.
inline void print_text(const char* text, uint32_t argument) {
    if (reinterpret_cast<uint32_t>(text) - TW_CODE_BASE < TW_MAX_CODE_BYTES) {
        print(TW_PRINT_LITERAL, reinterpret_cast<uint32_t>(text), argument);
        return;
    }
    for (; *text; ++text) {
        print(TW_PRINT_SEPARATOR, *text, argument);
    }
}

template <typename Value>
TW_INLINE void print_value(Value value, uint32_t argument) {
    if constexpr (__is_class(Value)) {
        value.print(argument);
    } else if constexpr (__is_same(Value, const char*) || __is_same(Value, char*)) {
        print_text(value, argument);
    } else if constexpr (__is_same(Value, char)) {
        print(TW_PRINT_CHARACTER, value, argument);
    } else if constexpr (__is_same(Value, bool)) {
        print(TW_PRINT_BOOLEAN, value, argument);
    } else if constexpr (__is_same(Value, float)) {
        print(TW_PRINT_FLOAT, __builtin_bit_cast(uint32_t, value), argument);
    } else if constexpr (__is_same(Value, double)) {
        print(TW_PRINT_DOUBLE, __builtin_bit_cast(uint64_t, value), argument);
    } else if constexpr (__is_enum(Value)) {
        print(TW_PRINT_SIGNED, static_cast<int64_t>(value), argument);
    } else if constexpr (requires { value * 1; }) {
        print(Value(-1) < 0 ? TW_PRINT_SIGNED : TW_PRINT_UNSIGNED, value, argument);
    } else {
        print(TW_PRINT_UNSIGNED, reinterpret_cast<uint32_t>(value), argument);
    }
}

template <tw_print_kind kind, uint8_t usual = 0>
struct PrintSetting {
    constexpr PrintSetting(uint8_t chosen = usual) : value(chosen) {}
    TW_INLINE void print(uint32_t) const { tw_device::print(kind, value, 0); }

    uint8_t value;
};

// What `(statement, NoFormat())` gives, where `("format", NoFormat())` gives the format.
struct NoFormat {
    friend constexpr const char* operator,(const char* format, NoFormat) { return format; }
};

struct Printer {
    template <typename Value>
    TW_INLINE Printer operator<<(Value value) const {
        print_value(value, 0);
        return {};
    }

    template <typename... Values>
    TW_INLINE void operator()(const char* format, Values... values) const {
        uint32_t argument = 0;
        print(TW_PRINT_FORMAT, reinterpret_cast<uint32_t>(format), 0);
        (print_value(values, argument++), ...);
        print(TW_PRINT_END, 0, 0);
    }

    TW_INLINE void operator()(NoFormat) const {}
};

}  // namespace tw_device
