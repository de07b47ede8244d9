// Printing from a kernel, as DPRINT("x = {}\n", x) or as DPRINT << "x = " << x << ENDL(). It is compiled in when
// TT_METAL_DPRINT_CORES is set.
#pragma once

#include "api/debug/dprint_tile.h"
#include "tw_device/print.h"

struct ENDL {
    TW_INLINE void print(uint32_t argument) const { tw_device::print_value('\n', argument); }
};

struct BF16 {
    uint16_t bits;

    constexpr BF16(uint16_t value) : bits(value) {}
    TW_INLINE void print(uint32_t argument) const { tw_device::print(TW_PRINT_FLOAT, uint32_t{bits} << 16, argument); }
};

using bf16_t = BF16;
using F32 = float;
using U32 = uint32_t;
using SETW = tw_device::PrintSetting<TW_PRINT_WIDTH>;
using SETPRECISION = tw_device::PrintSetting<TW_PRINT_PRECISION>;
using DEC = tw_device::PrintSetting<TW_PRINT_BASE, 'd'>;
using OCT = tw_device::PrintSetting<TW_PRINT_BASE, 'o'>;
using HEX = tw_device::PrintSetting<TW_PRINT_BASE, 'x'>;
using FIXED = tw_device::PrintSetting<TW_PRINT_NOTATION, 'f'>;
using DEFAULTFLOAT = tw_device::PrintSetting<TW_PRINT_NOTATION, 'g'>;

#define CTSTR(literal) literal

#if defined(DEBUG_PRINT_ENABLED) && !defined(FORCE_DPRINT_OFF)
#define TW_PRINTS true
#else
#define TW_PRINTS false
#endif

// A loop, unlike an `if`, cannot steal a following `else`.
#define DPRINT                                                           \
    for (bool tw_printing = TW_PRINTS; tw_printing; tw_printing = false) \
    ::tw_device::Printer()

// `first` is a format, or in the older style a statement that prints.
#define TW_PRINT_HERE(first, ...)                                                                      \
    {                                                                                                  \
        if (TW_PRINTS || #first[0] != '"') {                                                           \
            ::tw_device::Printer()((({ first; }), ::tw_device::NoFormat())__VA_OPT__(, ) __VA_ARGS__); \
        }                                                                                              \
    }

#ifdef TRISC_UNPACK
#define DPRINT_UNPACK TW_PRINT_HERE
#else
#define DPRINT_UNPACK(...)
#endif

#ifdef TRISC_MATH
#define DPRINT_MATH TW_PRINT_HERE
#else
#define DPRINT_MATH(...)
#endif

#ifdef TRISC_PACK
#define DPRINT_PACK TW_PRINT_HERE
#else
#define DPRINT_PACK(...)
#endif

#if defined(NOC_INDEX) && NOC_INDEX == 0
#define DPRINT_DATA0 TW_PRINT_HERE
#else
#define DPRINT_DATA0(...)
#endif

#if defined(NOC_INDEX) && NOC_INDEX == 1
#define DPRINT_DATA1 TW_PRINT_HERE
#else
#define DPRINT_DATA1(...)
#endif

#define DEVICE_PRINT DPRINT
#define DEVICE_PRINT_UNPACK DPRINT_UNPACK
#define DEVICE_PRINT_MATH DPRINT_MATH
#define DEVICE_PRINT_PACK DPRINT_PACK
#define DEVICE_PRINT_DATA0 DPRINT_DATA0
#define DEVICE_PRINT_DATA1 DPRINT_DATA1
