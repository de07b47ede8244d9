/* Loops run over a face's row of 16 elements and have no branches, so that the compiler vectorises them. */
#include "host/page_format.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum { FACE = 16, FACE_ROWS = 64 /* in a tile */ };

INLINE void copy_1(uint8_t *to, const uint8_t *from, size_t elements) { memcpy(to, from, elements); }
INLINE void copy_2(uint8_t *to, const uint8_t *from, size_t elements) { memcpy(to, from, 2 * elements); }
INLINE void copy_4(uint8_t *to, const uint8_t *from, size_t elements) { memcpy(to, from, 4 * elements); }

INLINE void narrow_to_bfloat16(uint8_t *restrict to, const uint8_t *restrict from, size_t elements) {
    for (size_t i = 0; i < elements; i++) {
        uint32_t bits = 0;
        memcpy(&bits, from + 4 * i, sizeof bits);
        const bool is_nan = (int32_t)(bits & 0x7FFFFFFF) > 0x7F800000;
        const uint16_t narrow = (uint16_t)((is_nan ? 0x7FC00000 : bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
        memcpy(to + 2 * i, &narrow, sizeof narrow);
    }
}

INLINE void widen_bfloat16(uint8_t *restrict to, const uint8_t *restrict from, size_t elements) {
    for (size_t i = 0; i < elements; i++) {
        uint16_t narrow = 0;
        memcpy(&narrow, from + 2 * i, sizeof narrow);
        const uint32_t bits = (uint32_t)narrow << 16;
        memcpy(to + 4 * i, &bits, sizeof bits);
    }
}

/* Where a face's row, counted as a page holds them, starts among the host's rows. */
INLINE size_t face_row_offset(size_t row, size_t stride, size_t element_bytes) {
    const size_t face = row / FACE;
    return (face / 2 * FACE + row % FACE) * stride + face % 2 * FACE * element_bytes;
}

#define PLAIN_FORMAT(name, host_bytes, page_bytes, encode, decode)                                           \
    static void encode_tile_##name(uint8_t *page, const uint8_t *rows, size_t stride) {                      \
        for (size_t row = 0; row < FACE_ROWS; row++) {                                                       \
            encode(page + row * FACE * (page_bytes), rows + face_row_offset(row, stride, host_bytes), FACE); \
        }                                                                                                    \
    }                                                                                                        \
    static void decode_tile_##name(uint8_t *rows, size_t stride, const uint8_t *page) {                      \
        for (size_t row = 0; row < FACE_ROWS; row++) {                                                       \
            decode(rows + face_row_offset(row, stride, host_bytes), page + row * FACE * (page_bytes), FACE); \
        }                                                                                                    \
    }                                                                                                        \
    static const tw_page_format name = {host_bytes, encode_tile_##name, decode_tile_##name, encode, decode}

PLAIN_FORMAT(one_byte, 1, 1, copy_1, copy_1);
PLAIN_FORMAT(two_bytes, 2, 2, copy_2, copy_2);
PLAIN_FORMAT(four_bytes, 4, 4, copy_4, copy_4);
PLAIN_FORMAT(bfloat16_from_float, 4, 2, narrow_to_bfloat16, widen_bfloat16);

/* Gives each of 16 floats a sign above a magnitude of `width` bits, and returns the exponent that they share. */
INLINE uint8_t share_exponent(uint8_t codes[FACE], const uint8_t *floats, int width) {
    uint32_t bits[FACE];
    memcpy(bits, floats, sizeof bits);
    int16_t shared = 0;
    for (size_t i = 0; i < FACE; i++) {
        const int16_t exponent = (int16_t)(bits[i] >> 23 & 0xFF);
        shared = (int16_t)(exponent > shared ? exponent : shared);
    }
    const int dropped = 24 - width;
    const int32_t largest = (1 << width) - 1;
    for (size_t i = 0; i < FACE; i++) {
        /* Converting a rescaled float shifts the mantissa by a count of its own, which SSE2 cannot do otherwise. */
        const int32_t exponent = (int32_t)(bits[i] >> 23 & 0xFF);
        const int32_t rescaled = exponent - shared + 150;
        const uint32_t kept = 0U - (uint32_t)((exponent > 0) & (rescaled > 0));
        const uint32_t pattern = ((uint32_t)rescaled << 23 | (bits[i] & 0x7FFFFF)) & kept;
        float scaled = 0;
        memcpy(&scaled, &pattern, sizeof scaled);
        const int32_t aligned = (int32_t)scaled;
        const int32_t rounded = (aligned + (1 << (dropped - 1)) - 1 + (aligned >> dropped & 1)) >> dropped;
        const uint32_t magnitude = (uint32_t)(rounded - (rounded > largest));
        codes[i] = (uint8_t)(magnitude | (bits[i] >> 31 & (magnitude != 0)) << width);
    }
    return (uint8_t)shared;
}

INLINE void apply_exponent(uint8_t *floats, const uint8_t codes[FACE], int shared, int width) {
    uint32_t bits[FACE];
    for (size_t i = 0; i < FACE; i++) {
        const int32_t magnitude = codes[i] & ((1 << width) - 1);
        const float whole = (float)magnitude;
        uint32_t pattern = 0;
        memcpy(&pattern, &whole, sizeof pattern);
        const int32_t exponent = (int32_t)(pattern >> 23) + shared - 127 - (width - 1);
        const uint32_t kept = 0U - (uint32_t)((magnitude > 0) & (exponent > 0));
        bits[i] = (uint32_t)(codes[i] >> width) << 31 | (((uint32_t)exponent << 23 | (pattern & 0x7FFFFF)) & kept);
    }
    memcpy(floats, bits, sizeof bits);
}

static void encode_bfloat8(uint8_t *page, const uint8_t *rows, size_t stride) {
    for (size_t row = 0; row < FACE_ROWS; row++) {
        page[row] = share_exponent(page + FACE_ROWS + row * FACE, rows + face_row_offset(row, stride, 4), 7);
    }
}

static void decode_bfloat8(uint8_t *rows, size_t stride, const uint8_t *page) {
    for (size_t row = 0; row < FACE_ROWS; row++) {
        apply_exponent(rows + face_row_offset(row, stride, 4), page + FACE_ROWS + row * FACE, page[row], 7);
    }
}

static void encode_bfloat4(uint8_t *page, const uint8_t *rows, size_t stride) {
    for (size_t row = 0; row < FACE_ROWS; row++) {
        uint8_t codes[FACE];
        page[row] = share_exponent(codes, rows + face_row_offset(row, stride, 4), 3);
        for (size_t i = 0; i < FACE / 2; i++) {
            page[FACE_ROWS + row * FACE / 2 + i] = (uint8_t)(codes[2 * i] | codes[2 * i + 1] << 4);
        }
    }
}

static void decode_bfloat4(uint8_t *rows, size_t stride, const uint8_t *page) {
    for (size_t row = 0; row < FACE_ROWS; row++) {
        uint8_t codes[FACE];
        for (size_t i = 0; i < FACE / 2; i++) {
            const uint8_t pair = page[FACE_ROWS + row * FACE / 2 + i];
            codes[2 * i] = pair & 0xF;
            codes[2 * i + 1] = pair >> 4;
        }
        apply_exponent(rows + face_row_offset(row, stride, 4), codes, page[row], 3);
    }
}

static const tw_page_format bfloat8 = {4, encode_bfloat8, decode_bfloat8, NULL, NULL};
static const tw_page_format bfloat4 = {4, encode_bfloat4, decode_bfloat4, NULL, NULL};

const tw_page_format *tw_page_format_of(tw_dtype dtype) {
    switch (dtype) {
    case TW_FLOAT32:
    case TW_INT32:
    case TW_UINT32:
        return &four_bytes;
    case TW_BFLOAT16:
    case TW_UINT16:
        return &two_bytes;
    case TW_UINT8:
        return &one_byte;
    case TW_BFLOAT8_B:
        return &bfloat8;
    case TW_BFLOAT4_B:
        return &bfloat4;
    }
    return NULL;
}

const tw_page_format *tw_page_format_from_float(tw_dtype dtype) {
    if (dtype == TW_BFLOAT16) {
        return &bfloat16_from_float;
    }
    return dtype == TW_FLOAT32 || dtype == TW_BFLOAT8_B || dtype == TW_BFLOAT4_B ? tw_page_format_of(dtype) : NULL;
}
