// Constant tiles and padding, for data-movement kernels. `element_bytes` is 4 for fp32 and 2 for bf16.
// Whatever is named start_* issues local NoC reads: call noc_async_read_barrier() before the bytes are used.
#pragma once

#include <cstdint>
#include <type_traits>

#include "api/dataflow/dataflow_api.h"

namespace tw {

constexpr uint32_t tile_side = 32, face_side = 16, face_elements = 256, tile_elements = 1024;

constexpr uint32_t element_index(uint32_t row, uint32_t column) {
    return (row / face_side * 2 + column / face_side) * face_elements + row % face_side * face_side +
           column % face_side;
}

template <uint32_t element_bytes>
inline auto* elements_at(uint32_t address) {
    using Element = std::conditional_t<element_bytes == 4, uint32_t, uint16_t>;
    return reinterpret_cast<volatile tt_l1_ptr Element*>(address);
}

// From the firmware's zero region, several times as fast as stores. `address` is a multiple of 16.
inline void start_zeroing(uint32_t address, uint32_t bytes) {
    const uint64_t zeros = get_noc_addr(MEM_ZEROS_BASE);
    for (; bytes > MEM_ZEROS_SIZE; bytes -= MEM_ZEROS_SIZE, address += MEM_ZEROS_SIZE) {
        noc_async_read(zeros, address, MEM_ZEROS_SIZE);
    }
    if (bytes) {
        noc_async_read(zeros, address, bytes);
    }
}

// Zeroes the rows from `rows` on.
template <uint32_t element_bytes>
inline void start_zeroing_rows(uint32_t tile, uint32_t rows) {
    constexpr uint32_t row_bytes = face_side * element_bytes, face_bytes = face_elements * element_bytes;
    for (uint32_t face = 0; face < 4; ++face) {
        const uint32_t top = face / 2 * face_side;
        const uint32_t kept = rows <= top ? 0 : (rows - top) * row_bytes;
        if (kept < face_bytes) {
            start_zeroing(tile + face * face_bytes + kept, face_bytes - kept);
        }
    }
}

// Sets the columns from `columns` on to `bits`, in the first `rows` rows. Stores only, so it needs no barrier.
template <uint32_t element_bytes>
inline void fill_columns(uint32_t tile, uint32_t columns, uint32_t bits = 0, uint32_t rows = tile_side) {
    auto* elements = elements_at<element_bytes>(tile);
    for (uint32_t row = 0; row < rows; ++row) {
        auto* line = elements + element_index(row, 0);
        for (uint32_t column = columns; column < face_side; ++column) {
            line[column] = bits;
        }
        for (uint32_t column = columns > face_side ? columns - face_side : 0; column < face_side; ++column) {
            line[face_elements + column] = bits;
        }
    }
}

// Keeps the top left `rows` x `columns`. The tile's own read must have had its barrier.
template <uint32_t element_bytes>
inline void start_zeroing_padding(uint32_t tile, uint32_t rows, uint32_t columns) {
    start_zeroing_rows<element_bytes>(tile, rows);
    if (columns < tile_side) {
        fill_columns<element_bytes>(tile, columns, 0, rows);
    }
}

// The same for a tile of any format, which its size tells. A block float has an exponent byte for each row of each
// face, and then those rows; of bfp4_b only whole rows can be cleared.
template <uint32_t tile_bytes>
inline void start_clearing(uint32_t tile, uint32_t rows, uint32_t columns) {
    if constexpr (tile_bytes % tile_elements == 0) {
        start_zeroing_padding<tile_bytes / tile_elements>(tile, rows, columns);
    } else {
        constexpr uint32_t face_rows = tile_elements / face_side, row_words = (tile_bytes / face_rows - 1) / 4;
        auto* exponents = reinterpret_cast<volatile tt_l1_ptr uint8_t*>(tile);
        auto* words = elements_at<4>(tile + face_rows);
        for (uint32_t row = columns < tile_side ? 0 : rows; row < tile_side; ++row) {
            for (uint32_t left = 0; left < tile_side; left += face_side) {
                const uint32_t face_row = element_index(row, left) / face_side;
                if (row >= rows || left >= columns) {
                    exponents[face_row] = 0;
                    for (uint32_t word = 0; word < row_words; ++word) {
                        words[face_row * row_words + word] = 0;
                    }
                    continue;
                }
                for (uint32_t column = columns - left; column < face_side; ++column) {
                    exponents[face_rows + face_row * face_side + column] = 0;
                }
            }
        }
    }
}

// Copies row 0 of each of `count` neighbouring tiles down to row `rows` - 1 (a power of two), doubling at each step.
// The tiles' own reads must have had their barrier. This has its own.
template <uint32_t element_bytes>
inline void replicate_first_row(uint32_t tiles, uint32_t count, uint32_t rows = tile_side) {
    constexpr uint32_t row_bytes = face_side * element_bytes, face_bytes = face_elements * element_bytes;
    const uint64_t here = get_noc_addr(0);
    for (uint32_t done = row_bytes; done < rows * row_bytes; done *= 2) {
        for (uint32_t tile = tiles; tile < tiles + count * 4 * face_bytes; tile += 4 * face_bytes) {
            if (done < face_bytes) {
                noc_async_read(here + tile, tile + done, done);
                noc_async_read(here + tile + face_bytes, tile + face_bytes + done, done);
            } else {
                noc_async_read(here + tile, tile + 2 * face_bytes, 2 * face_bytes);
            }
        }
        noc_async_read_barrier();
    }
}

// Pushes the scaler of a reduction: `bits` in row 0 of each face, and zeros elsewhere. Waits for all earlier reads.
template <uint32_t element_bytes>
inline void push_scaler(uint32_t cb, uint32_t bits) {
    constexpr uint32_t face_words = face_elements * element_bytes / 4;
    cb_reserve_back(cb, 1);
    const uint32_t tile = get_write_ptr(cb);
    start_zeroing(tile, tile_elements * element_bytes);
    noc_async_read_barrier();
    auto* words = elements_at<4>(tile);
    for (uint32_t face = 0; face < 4; ++face) {
        for (uint32_t word = 0; word < face_words / face_side; ++word) {
            words[face * face_words + word] = element_bytes == 4 ? bits : bits << 16 | bits;
        }
    }
    cb_push_back(cb, 1);
}

}  // namespace tw
