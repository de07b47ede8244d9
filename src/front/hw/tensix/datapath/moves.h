/* The matrix unit's instructions that move or clear data. */
#pragma once

#include "front/hw/tensix/datapath/rows.h"

TW_INLINE vbits flush_in_mode(vbits x, uint32_t mode) {
    return mode & TW_MODE_KEEP_DENORMALS ? x : v_zero_unless(v_has_exponent(x), x);
}

TW_INLINE vbits unless_blocked(vbits x, vbits old, uint32_t blocked_columns, size_t column) {
    return blocked_columns ? v_where(in_columns(blocked_columns, column), old, x) : x;
}

/* The bits of a datum that count. MOVA2D is given the mode of a SrcB that keeps them all. */
TW_INLINE uint32_t bits_of_b(uint32_t mode) {
    return mode & TW_MODE_B_FP16 ? FP16_BITS : mode & TW_MODE_B_TF32 ? TW_TF32_BITS : TW_BF16_BITS;
}

TW_INLINE vbits broadcast_load(const uint32_t *rows, size_t row, size_t column, uint32_t mode) {
    const uint32_t *from = mode & TW_MODE_ONE_ROW ? rows : rows + row * ROW;
    return mode & TW_MODE_ONE_COLUMN ? v_splat(from[0]) : v_load(from + column);
}

TW_INLINE void move_to_dest(tw_datapath *datapath, tw_matrix_step step, size_t rows, uint32_t mode,
                            uint32_t blocked_columns) {
    const dest_view view = view_in_mode(datapath, step.dest_row, mode);
    dest_view unflagged = view;
    if (blocked_columns) {
        unflagged = view_in_mode(datapath, step.dest_row, mode | TW_MODE_IGNORE_ZERO_FLAGS);
    }
    for (size_t row = 0; row < rows; row++) {
        FOR_EACH_VECTOR(column) {
            vbits x = flush_in_mode(broadcast_load(datapath->src[step.a_row], row, column, mode), mode);
            x &= bits_of_b(mode);
            if (mode & TW_MODE_FP16) {
                x = cell_of_fp16(x) | (x & (mode & TW_MODE_A_TF32 ? 0xE000 : 0));
            }
            if (mode & TW_MODE_LOW_HALF) {
                x = (dest_load(view, row, column) & TW_BF16_BITS) | TW_DEST_RAW(x >> 16);
            }
            dest_store(view, row, column,
                       unless_blocked(x, dest_load(unflagged, row, column), blocked_columns, column));
        }
    }
    mark_written(view, rows);
}

static void run_src_to_dest(tw_datapath *datapath, const tw_matrix_record *record) {
    const uint32_t mode = record->form.mode;
    const uint32_t usual = TW_MODE_WORDS | TW_MODE_A_TF32 | TW_MODE_B_TF32 | TW_MODE_KEEP_DENORMALS;
    const bool is_usual = !(mode & ~usual) && !record->blocked_columns && record->form.rows == TW_DEST_BLOCK_ROWS;
    for (size_t i = 0; i < record->count; i++) {
        if (is_usual) {
            move_to_dest(datapath, record->steps[i], TW_DEST_BLOCK_ROWS, mode & usual, 0);
        } else {
            move_to_dest(datapath, record->steps[i], record->form.rows, mode, record->blocked_columns);
        }
    }
}

TW_INLINE vbits src_of_dest(vbits x, uint32_t mode) {
    if (mode & TW_MODE_A_TF32) {
        /* The low half gives the 13 bits that tf32 drops, as the low bits of mantissa and exponent in raw order. */
        return mode & TW_MODE_LOW_HALF ? (x & 0x1F00) << 5 | (x & 255) << 23 : x & TW_TF32_BITS;
    }
    const vbits cell = mode & TW_MODE_LOW_HALF ? TW_DEST_FROM_RAW(x) << 16 : x & TW_BF16_BITS;
    return mode & TW_MODE_FP16 ? fp16_of_cell(cell) : cell;
}

static void run_to_src(tw_datapath *datapath, const tw_matrix_record *record) {
    const uint32_t mode = record->form.mode;
    const bool from_dest = record->form.kind == TW_RECORD_DEST_TO_SRC;
    for (size_t i = 0; i < record->count; i++) {
        const tw_matrix_step step = record->steps[i];
        const dest_view view = view_in_mode(datapath, step.dest_row, mode);
        for (size_t row = 0; row < record->form.rows; row++) {
            FOR_EACH_VECTOR(column) {
                uint32_t *to = &datapath->src[step.a_row + row][column];
                const vbits x = from_dest ? src_of_dest(dest_load(view, row, column), mode)
                                          : flush_in_mode(v_load(&datapath->src[step.b_row + row][column]), mode);
                v_store(to, unless_blocked(x, v_load(to), record->blocked_columns, column));
            }
        }
    }
}

static void run_transpose(tw_datapath *datapath, const tw_matrix_record *record) {
    for (size_t i = 0; i < record->count; i++) {
        transpose_face(datapath->src[record->steps[i].b_row]);
    }
}

static void run_shift(tw_datapath *datapath, const tw_matrix_record *record) {
    for (size_t i = 0; i < record->count; i++) {
        uint32_t *row = datapath->src[record->steps[i].b_row];
        const uint32_t shifted_in = record->form.mode & TW_MODE_ROTATE ? row[0] : 0;
        memmove(row, row + 1, (ROW - 1) * sizeof *row);
        row[ROW - 1] = shifted_in;
    }
}

static void run_fill(tw_datapath *datapath, const tw_fill_record *record) {
    const vbits datum = v_splat(record->datum);
    for (size_t row = record->first_row; row < record->first_row + (size_t)TW_BANK_ROWS; row++) {
        FOR_EACH_VECTOR(column) { v_store(&datapath->src[row][column], datum); }
    }
}

static void run_zero_flags(tw_datapath *datapath, const tw_flags_record *record) {
    uint8_t *flags = &datapath->dest.is_zero[record->first];
    if (!record->words) {
        memset(flags, record->is_zero, record->count);
        return;
    }
    for (size_t i = 0; i < record->count; i += 2 * (size_t)TW_DEST_BLOCK_ROWS) {
        memset(flags + i, record->is_zero, TW_DEST_BLOCK_ROWS);
    }
}
