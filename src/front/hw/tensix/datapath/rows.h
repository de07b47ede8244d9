/* Rows of Dest and the 16-bit formats, a vector at a time. A cell is held in the high half of its lane. */
#pragma once

#include "front/hw/tensix/datapath/datapath.h"
#include "tile/pack/layout.h"

enum { ROW = TW_ROW_DATUMS, FP16_BIAS_GAP = 127 - 15 };

#define FP16_BITS 0x8FFFE000U

#define FOR_EACH_VECTOR(column) \
    TW_UNROLL                   \
    for (size_t column = 0; (column) < ROW; (column) += TW_WIDTH)

/* Some rows of one block of eight, in either view. */
typedef struct {
    uint32_t *words;
    uint8_t *is_zero;
    uint64_t zero_rows; /* a byte for each row, 1 if it reads as zero */
    uint32_t lift, bits;
} dest_view;

TW_INLINE dest_view view_of(tw_dest *dest, uint32_t row, bool words, bool ignores_zero_flags) {
    const tw_dest_rows rows = words ? tw_dest_words(dest, row) : tw_dest_cells(dest, row);
    uint64_t flags;
    memcpy(&flags, &dest->is_zero[(size_t)(rows.is_zero - dest->is_zero) & -(size_t)TW_DEST_BLOCK_ROWS], sizeof flags);
    return (dest_view){rows.words, rows.is_zero, ignores_zero_flags ? 0 : flags >> row % TW_DEST_BLOCK_ROWS * 8,
                       words ? 0 : 16 - rows.shift, words ? TW_FP32_BITS : TW_BF16_BITS};
}

TW_INLINE dest_view view_in_mode(tw_datapath *datapath, uint32_t row, uint32_t mode) {
    return view_of(&datapath->dest, row, mode & TW_MODE_WORDS, mode & TW_MODE_IGNORE_ZERO_FLAGS);
}

TW_INLINE bool reads_zero(dest_view view, size_t row) { return view.zero_rows >> 8 * row & 1; }

TW_INLINE vbits dest_load(dest_view view, size_t row, size_t column) {
    return v_load(view.words + row * ROW + column) << view.lift & (view.bits & (reads_zero(view, row) - 1U));
}

/* The row's flag stays, until mark_written. */
TW_INLINE void dest_store(dest_view view, size_t row, size_t column, vbits x) {
    uint32_t *at = view.words + row * ROW + column;
    const uint32_t written = view.bits >> view.lift;
    v_store(at, (v_load(at) & ~written) | (x >> view.lift & written));
}

TW_INLINE void mark_written(dest_view view, size_t rows) {
    for (size_t row = 0; row < rows; row++) {
        view.is_zero[row] = 0;
    }
}

TW_INLINE vbits column_numbers(size_t column) {
    static const uint32_t numbers[ROW] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return v_load(numbers + column);
}

/* A comparison that holds in the columns whose bit is set. */
TW_INLINE vint in_columns(uint32_t mask, size_t column) { return (v_splat(mask) >> column_numbers(column) & 1) != 0; }

/* The card keeps an fp16 as sign, mantissa, exponent, and so not where it keeps the fields of a bf16. */
TW_INLINE vbits cell_of_fp16(vbits x) {
    const vbits raw = (x >> 16 & 0x8000) | (x >> 8 & 0x7FE0) | (x >> 23 & 31);
    return TW_DEST_FROM_RAW(raw) << 16;
}

TW_INLINE vbits fp16_of_cell(vbits cell) {
    const vbits raw = TW_DEST_RAW(cell >> 16);
    return (cell & TW_SIGN) | (raw & 0x7FE0) << 8 | (raw & 31) << 23;
}

/* To and from the 16 bits that L1 holds. */
TW_INLINE vbits fp16_of_half(vbits half) { return (half & 0x8000) << 16 | (half & 0x7FFF) << 13; }
TW_INLINE vbits half_of_fp16(vbits x) { return (x >> 16 & 0x8000) | (x >> 13 & 0x7FFF); }

/* A zero exponent stays zero. */
TW_INLINE vbits widen_fp16(vbits x) { return x + v_zero_unless(v_has_exponent(x), v_splat(FP16_BIAS_GAP << 23)); }

/* Cuts and saturates. An exponent that becomes zero keeps its mantissa, as on the card. */
TW_INLINE vbits narrow_to_fp16(vbits x) {
    const vint magnitude = v_magnitude(x) - (FP16_BIAS_GAP << 23);
    return ((x & TW_SIGN) | (vbits)v_min(v_max(magnitude, (vint){0}), v_splat_int(FP16_BITS & ~TW_SIGN))) & FP16_BITS;
}

/* Between sign and magnitude, and two's complement. */
TW_INLINE vint integer_of(vbits x) { return v_signed_as(v_magnitude(x), x); }
TW_INLINE vbits sign_and_magnitude(vint n) { return ((vbits)n & TW_SIGN) | (vbits)v_abs(n); }

/* Neither may be the least int32. */
TW_INLINE vint add_saturating(vint a, vint b) {
    const vint room_above = INT32_MAX - v_max(a, (vint){0});
    const vint room_below = -INT32_MAX - v_min(a, (vint){0});
    return a + v_max(v_min(b, room_above), room_below);
}

static inline void transpose_face(uint32_t *face) {
    uint32_t copy[FACE * ROW];
    const uint32_t *from = TW_WIDTH == ROW ? face : memcpy(copy, face, sizeof copy);
    for (size_t row = 0; row < FACE; row += TW_WIDTH) {
        for (size_t column = 0; column < ROW; column += TW_WIDTH) {
            transpose_square(face + column * ROW + row, from + row * ROW + column, ROW);
        }
    }
}
