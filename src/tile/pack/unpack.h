/* The unpacker: bytes in L1 to a register. */
#pragma once

#include "tile/pack/encoding.h"

TW_INLINE void unpack_words(tw_tile *to, const uint8_t *from, size_t element_bytes, size_t row_bytes, uint32_t shift,
                            uint32_t kept_bits) {
    const size_t step = element_offset(1, 0, element_bytes, row_bytes);
    for (size_t face = 0; face < 4; face++) {
        const size_t top = face / 2 * FACE;
        const size_t left = face % 2 * FACE;
        const uint8_t *line = from + element_offset(top, left, element_bytes, row_bytes);
        TW_UNROLL
        for (size_t row = 0; row < FACE; row++, line += step) {
            TW_UNROLL
            for (size_t column = 0; column < FACE; column += TW_WIDTH) {
                const uint8_t *at = line + column * element_bytes;
                const vbits word = element_bytes == 4 ? v_load(at) : element_bytes == 2 ? v_load_16(at) : v_load_8(at);
                v_store(&to->at[top + row][left + column], word << shift & kept_bits);
            }
        }
    }
}

static void unpack_blocks(tw_tile *to, const uint8_t *exponents, const uint8_t *codes) {
    for (size_t row = 0; row < TW_TILE; row++) {
        TW_UNROLL
        for (size_t column = 0; column < TW_TILE; column += TW_WIDTH) {
            const vbits code = v_load_8(codes + element_offset(row, column, 1, 0));
            v_store(&to->at[row][column], decode_block_float(code, v_splat(exponents[face_row_of(row, column)])));
        }
    }
}

/* A bfp4 code is the upper half of a bfp8 one; the first of two lies in the low half of its byte. */
static void unpack_half_blocks(tw_tile *to, const uint8_t *from) {
    uint8_t codes[TILE_ELEMENTS];
    for (size_t pair = 0; pair < TILE_ELEMENTS / 2; pair += TW_WIDTH) {
        const vbits both = v_load_8(from + FACE_ROWS + pair);
        v_store_16(codes + 2 * pair, (both & 15) << 4 | (both & 0xF0) << 8);
    }
    unpack_blocks(to, from, codes);
}

static void unpack_tile(tw_tile *to, const uint8_t *l1, const tw_unpack_job *job, uint32_t kept_bits) {
    const uint8_t *from = l1 + job->address;
    if (job->dtype == TW_BFLOAT8_B) {
        unpack_blocks(to, from, from + FACE_ROWS);
    } else if (job->dtype == TW_BFLOAT4_B) {
        unpack_half_blocks(to, from);
    } else if (job->dtype == TW_BFLOAT16) {
        unpack_words(to, from, 2, job->row_bytes, 16, TW_FP32_BITS);
    } else if (job->dtype == TW_UINT16) {
        unpack_words(to, from, 2, job->row_bytes, 0, TW_FP32_BITS);
    } else if (job->dtype == TW_UINT8) {
        unpack_words(to, from, 1, job->row_bytes, 0, TW_FP32_BITS);
    } else {
        unpack_words(to, from, 4, job->row_bytes, 0, kept_bits);
    }
}
