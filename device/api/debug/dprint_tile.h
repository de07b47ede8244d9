// Part of a tile in a CB, as an argument of DPRINT.
#pragma once

#include "tw_device/kernel.h"
#include "tw_device/print.h"

// Rows from h0 to before h1 in steps of hs, and columns likewise.
struct SliceRange {
    uint8_t h0, h1, hs, w0, w1, ws;

    static constexpr SliceRange hw0_32_16() { return {0, 32, 16, 0, 32, 16}; }
    static constexpr SliceRange hw0_32_8() { return {0, 32, 8, 0, 32, 8}; }
    static constexpr SliceRange hw0_32_4() { return {0, 32, 4, 0, 32, 4}; }
    static constexpr SliceRange h0_w0_32() { return {0, 1, 1, 0, 32, 1}; }
    static constexpr SliceRange h0_32_w0() { return {0, 32, 1, 0, 1, 1}; }
    static constexpr SliceRange h0_32_w1() { return {0, 32, 1, 1, 2, 1}; }
    static constexpr SliceRange hw041() { return {0, 4, 1, 0, 4, 1}; }
};

#define TSLICE_RD_PTR true
#define TSLICE_WR_PTR false
#define TSLICE_INPUT_CB true
#define TSLICE_OUTPUT_CB false

namespace tw_device {

// The fp32 bits of a sign and a magnitude of `bits` bits, whose top bit has the weight of the shared exponent.
inline uint32_t block_float_bits(uint32_t element, uint32_t bits, uint32_t exponent) {
    const uint32_t sign = (element >> bits & 1) << 31;
    const uint32_t magnitude = element & ((1U << bits) - 1);
    const uint32_t zeros = magnitude ? __builtin_clz(magnitude) - (32 - bits) : exponent;
    return zeros >= exponent ? sign : sign | (exponent - zeros) << 23 | (magnitude << (24 - bits + zeros) & 0x7FFFFF);
}

inline void print_element(uint32_t tile, DataFormat format, uint32_t index, uint32_t argument) {
    constexpr uint32_t exponents = 64;
    const auto* bytes = reinterpret_cast<const volatile uint8_t*>(tile);
    const auto* halves = reinterpret_cast<const volatile uint16_t*>(tile);
    const auto* words = reinterpret_cast<const volatile uint32_t*>(tile);
    switch (format) {
    case DataFormat::Float32:
        return print(TW_PRINT_FLOAT, words[index], argument);
    case DataFormat::Float16_b:
        return print(TW_PRINT_FLOAT, uint32_t{halves[index]} << 16, argument);
    case DataFormat::Bfp8_b:
        return print(TW_PRINT_FLOAT, block_float_bits(bytes[exponents + index], 7, bytes[index / 16]), argument);
    case DataFormat::Bfp4_b:
        return print(TW_PRINT_FLOAT,
                     block_float_bits(bytes[exponents + index / 2] >> index % 2 * 4, 3, bytes[index / 16]), argument);
    case DataFormat::Int32:
        return print_value(static_cast<int32_t>(words[index]), argument);
    case DataFormat::UInt32:
        return print_value(words[index], argument);
    case DataFormat::UInt16:
        return print_value(halves[index], argument);
    case DataFormat::UInt8:
        return print_value(bytes[index], argument);
    default:
        return print_text("?", argument);
    }
}

}  // namespace tw_device

// The template argument is the size of the vendor's buffer, which cuts a slice short. Here all of it is printed.
template <int = 64>
class TileSlice {
public:
#ifdef COMPILE_FOR_TRISC
    TW_INLINE TileSlice(uint8_t cb, int tile, SliceRange range, bool ends_rows = true, bool is_tiled = true)
        : address_(address_of(cb, tile, PROCESSOR_INDEX == TW_UNPACK)),
#else
    TW_INLINE TileSlice(uint8_t cb, int tile, SliceRange range, bool, bool at_front = PROCESSOR_INDEX == TW_BRISC,
                        bool ends_rows = true, bool is_tiled = true)
        : address_(address_of(cb, tile, at_front)),
#endif
          format_(static_cast<DataFormat>(unpack_src_format[cb])),
          range_(range),
          ends_rows_(ends_rows),
          is_tiled_(is_tiled) {
    }

    void print(uint32_t argument) const {
        if (PROCESSOR_INDEX == TW_MATH) {
            return tw_device::print_text("(the math thread cannot see a CB)", argument);
        }
        for (uint32_t row = range_.h0; row < range_.h1 && range_.hs && range_.ws; row += range_.hs) {
            for (uint32_t column = range_.w0; column < range_.w1; column += range_.ws) {
                const uint32_t in_faces = row / 16 * 512 + column / 16 * 256 + row % 16 * 16 + column % 16;
                tw_device::print_element(address_, format_, is_tiled_ ? in_faces : row * 32 + column, argument);
                const bool ends_row = column + range_.ws >= range_.w1;
                if (!ends_row || ends_rows_ || row + range_.hs < range_.h1) {
                    tw_device::print(TW_PRINT_SEPARATOR, ends_row && ends_rows_ ? '\n' : ' ', argument);
                }
            }
        }
    }

private:
    static TW_INLINE uint32_t address_of(uint8_t cb, int tile, bool at_front) {
        const LocalCBInterface& view = get_local_cb_interface(cb);
        return ((at_front ? view.fifo_rd_ptr : view.fifo_wr_ptr) << cb_addr_shift) + tile * unpack_tile_size[cb];
    }

    uint32_t address_;
    DataFormat format_;
    SliceRange range_;
    bool ends_rows_, is_tiled_;
};

using TSLICE = TileSlice<>;
