/* Where a tile's elements lie in L1: 64 face rows of 16, through faces 0 and 1 above and then 2 and 3 below. */
#pragma once

#include "tile/routines.h"
#include "tile/simd/fp32.h"

enum {
    FACE = 16,
    FACE_ROWS = 64,
    FACE_VECTORS = FACE / TW_WIDTH,
    ROW_VECTORS = TW_TILE / TW_WIDTH,
    TILE_ELEMENTS = TW_TILE * TW_TILE
};

TW_INLINE size_t face_row_of(size_t row, size_t column) { return (row / FACE * 2 + column / FACE) * FACE + row % FACE; }

/* In bytes. With `row_bytes`, the tile is part of a row-major block. */
TW_INLINE size_t element_offset(size_t row, size_t column, size_t element_bytes, size_t row_bytes) {
    if (row_bytes) {
        return row * row_bytes + column * element_bytes;
    }
    return (face_row_of(row, column) * FACE + column % FACE) * element_bytes;
}

/* Elements by their number in row-major order, for routines that do not care where a row ends. */
TW_INLINE vbits tile_load(const tw_tile *tile, size_t element) {
    return v_load((const uint8_t *)tile + element * sizeof(uint32_t));
}

TW_INLINE void tile_store(tw_tile *tile, size_t element, vbits x) {
    v_store((uint8_t *)tile + element * sizeof(uint32_t), x);
}

/* Interleaves the first half of the elements with the second: the highest bit of their numbers becomes the lowest. */
TW_INLINE void zip_halves(vbits *vectors, size_t count) {
    vbits zipped[FACE];
    TW_UNROLL
    for (size_t i = 0; i < count / 2; i++) {
        zipped[2 * i] = v_zip_low(vectors[i], vectors[i + count / 2]);
        zipped[2 * i + 1] = v_zip_high(vectors[i], vectors[i + count / 2]);
    }
    TW_UNROLL
    for (size_t i = 0; i < count; i++) {
        vectors[i] = zipped[i];
    }
}

/* A square of TW_WIDTH rows that lie `row_elements` apart. */
TW_INLINE void transpose_square(uint32_t *to, const uint32_t *from, size_t row_elements) {
    vbits square[TW_WIDTH];
    TW_UNROLL
    for (size_t i = 0; i < TW_WIDTH; i++) {
        square[i] = v_load(from + i * row_elements);
    }
    TW_UNROLL
    for (size_t round = 1; round < TW_WIDTH; round *= 2) {
        zip_halves(square, TW_WIDTH);
    }
    TW_UNROLL
    for (size_t i = 0; i < TW_WIDTH; i++) {
        v_store(to + i * row_elements, square[i]);
    }
}
