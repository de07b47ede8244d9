/* GMPOOL: the largest of each column of a face of SrcA, and of a row of Dest.
 *
 * It compares *keys*: signed integers of nine exponent bits above ten mantissa bits. A row of SrcA is scaled by the
 * exponent of a datum of SrcB, so a key's exponent carries the bias twice. */
#pragma once

#include "front/hw/tensix/datapath/arithmetic.h"

enum { LEAST_KEY = -0x7FFFF, POOL_ROWS = 4, INDEX_PHASE_BITS = 0xF00, INDEX_PHASE_STEP = 0x100 };

TW_INLINE bool pools_integers(uint32_t mode) {
    return mode & TW_MODE_INT8 || (mode & TW_MODE_ARGMAX && mode & TW_MODE_A_TF32);
}

/* With an index, the low half of a word is not part of the number. */
TW_INLINE uint32_t pooled_bits(uint32_t mode) {
    return mode & TW_MODE_WORDS && !(mode & TW_MODE_ARGMAX) ? TW_TF32_BITS : TW_BF16_BITS;
}

TW_INLINE vint key_of_dest(vbits x, uint32_t mode) {
    if (pools_integers(mode)) {
        return v_signed_as((vint)(x & -LEAST_KEY), x);
    }
    if (mode & TW_MODE_FP16) {
        return v_signed_as((v_magnitude(fp16_of_cell(x)) >> 13) + (15 << 10), x);
    }
    return v_signed_as((v_magnitude(x & pooled_bits(mode)) >> 13) + (127 << 10), x);
}

TW_INLINE vint key_of_src(vbits x, uint32_t scaler, uint32_t mode) {
    if (!(scaler & TW_EXPONENT)) {
        return v_splat_int(LEAST_KEY);
    }
    const vint magnitude = v_magnitude(x & a_bits(mode)) >> 13;
    const int32_t scale = (int32_t)((scaler & a_bits(mode) & TW_EXPONENT) >> 13);
    return v_signed_as(mode & TW_MODE_INT8 ? magnitude & 0x3FF : magnitude + scale, x) & v_has_exponent(x);
}

/* The exponent wraps if the scaler moved it out of range. */
TW_INLINE vbits dest_of_key(vint key, uint32_t mode) {
    const vbits sign = (vbits)key & TW_SIGN;
    const vbits magnitude = (vbits)v_abs(key);
    if (pools_integers(mode)) {
        return mode & TW_MODE_ARGMAX ? v_splat(0) : sign | (magnitude & 0x1FFF);
    }
    if (mode & TW_MODE_FP16) {
        return v_zero_unless((magnitude & 0xFC00) != 0, cell_of_fp16(sign | ((magnitude - (15 << 10)) & 0x7FFF) << 13));
    }
    const vbits unbiased = ((magnitude - (127 << 10)) & 0x3FFFF) << 13;
    return v_zero_unless(magnitude >= 1 << 10, (sign | unbiased) & pooled_bits(mode));
}

TW_INLINE vbits pool_vector(vbits old, const uint32_t *of_a, const uint32_t *scalers, uint32_t mode) {
    const vbits index_phase = (old + INDEX_PHASE_STEP) & INDEX_PHASE_BITS;
    vbits index = old & 255;
    vint largest = key_of_dest(old, mode);
    for (uint32_t turn = 0; turn < FACE; turn++) {
        /* Only the first eight rows have an index, three times their number modulo 8. Ties go to the later turn. */
        const uint32_t row = turn < 8 ? turn ^ 4 : turn;
        const vint key = key_of_src(v_load(of_a + row * ROW), scalers[row], mode);
        if (mode & TW_MODE_ARGMAX && row < 8) {
            index = v_where(key >= largest, (index_phase >> 4) + 3 * row % 8, index);
        }
        largest = v_max(largest, key);
    }
    return mode & TW_MODE_ARGMAX ? dest_of_key(largest, mode) | index_phase | index : dest_of_key(largest, mode);
}

static void run_max_pool(tw_datapath *datapath, const tw_matrix_record *record) {
    const uint32_t mode = record->form.mode;
    for (size_t i = 0; i < record->count; i++) {
        const tw_matrix_step step = record->steps[i];
        const dest_view view = view_in_mode(datapath, step.dest_row, mode);
        for (size_t row = 0; row < POOL_ROWS; row++) {
            for (size_t column = 0; column < ROW; column += TW_WIDTH) {
                /* A flagged row reads as all ones, which is below every number. */
                const vbits old = dest_load(view, row, column) | (reads_zero(view, row) ? view.bits : 0);
                vbits x = (old + INDEX_PHASE_STEP) & (mode & TW_MODE_ARGMAX ? INDEX_PHASE_BITS : 0);
                if (row == 0) {
                    x = pool_vector(old, &datapath->src[step.a_row][column], datapath->src[step.b_row], mode);
                }
                dest_store(view, row, column, x);
            }
        }
        mark_written(view, POOL_ROWS);
    }
}
