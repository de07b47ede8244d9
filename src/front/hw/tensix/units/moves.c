/* The matrix unit's instructions that move or clear data. */
#include "front/hw/tensix/units/matrix.h"

/* ---- Moves ---- */

static bool finish_move(tw_coprocessor *c, tw_thread *thread, uint32_t instruction, tw_matrix_form form,
                        tw_matrix_step step) {
    add_step(c, form, tw_sfpu_blocked_columns(&c->sfpu), step);
    modify_rows(thread, bits_at(instruction, 14, 3), true);
    return true;
}

/* A move to or from SrcB takes its style from SrcB's bank, but from SrcA's settings. */
static uint32_t move_mode(tw_coprocessor *c, const tw_thread *thread, uint32_t src, uint32_t instruction) {
    return style_of(format_of(c, thread, TW_A, src), TW_MODE_A_TF32, TW_MODE_FP16) | zero_flag_mode(thread) |
           get(thread->own, FP16A_FORCE_Enable) * TW_MODE_FP16 | bits_at(instruction, 23, 1) * TW_MODE_LOW_HALF;
}

/* MOVA2D, MOVDBGA2D and MOVB2D. */
bool tw_issue_src_to_dest(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    const uint32_t src = opcode_of(instruction) == TW_OP_MOVB2D ? TW_B : TW_A;
    if (opcode_of(instruction) != TW_OP_MOVDBGA2D && !await_valid(c, thread, 1U << src)) {
        return false;
    }
    uint32_t mode = move_mode(c, thread, src, instruction) | (src == TW_B ? style_of_b(c, thread) : TW_MODE_B_TF32);
    if (mode & TW_MODE_A_TF32 && mode & TW_MODE_LOW_HALF) {
        return tw_refuse(c, "a move of tf32 to the low halves of Dest is undefined");
    }
    const bool one_row = bits_at(instruction, 12, 1);
    mode |= (mode & (TW_MODE_A_TF32 | TW_MODE_LOW_HALF) ? TW_MODE_WORDS : 0) | one_row * TW_MODE_ONE_ROW |
            bits_at(instruction, 11, 1) * TW_MODE_ONE_COLUMN;
    const uint32_t rows = one_row ? BLOCK : !bits_at(instruction, 13, 1) ? 1 : src == TW_B ? HALF_BLOCK : BLOCK;
    const uint32_t from = src_row(thread, src, bits_at(instruction, 17, 6), one_row ? 1 : rows);
    occupy(thread, 0, TW_TENSIX_MOVE_TO_DEST_LATENCY);
    thread->dest_readable_at = thread->cycle + TW_TENSIX_MOVE_TO_DEST_LATENCY;
    return finish_move(c, thread, instruction, (tw_matrix_form){TW_RECORD_SRC_TO_DEST, (uint8_t)rows, (uint16_t)mode},
                       (tw_matrix_step){dest_row_of(thread, instruction) & -rows, 0, matrix_row(c, src, from), 0});
}

/* A move to Src. `step` has all but the row that it writes. */
static bool move_to_src(tw_coprocessor *c, tw_thread *thread, uint32_t instruction, uint32_t src, tw_matrix_form form,
                        tw_matrix_step step) {
    const uint32_t row = src_row(thread, src, bits_at(instruction, 17, 6), src == TW_B ? form.rows : 1);
    if (row % form.rows) {
        return tw_refuse(c, "a move of four rows to row %u of SrcA, which is not a multiple of 4, is not modelled",
                         row);
    }
    step.a_row = matrix_row(c, src, row);
    matrix_bank(c, src)->is_blank = false;
    occupy(thread, src == TW_A ? TW_OP_MOVD2A : TW_OP_MOVD2B,
           src == TW_A ? TW_TENSIX_MOVE_TO_A_LATENCY : TW_TENSIX_MOVE_TO_B_LATENCY);
    return finish_move(c, thread, instruction, form, step);
}

/* MOVD2A and MOVD2B, which do not wait for their bank. */
bool tw_issue_dest_to_src(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    const uint32_t src = opcode_of(instruction) == TW_OP_MOVD2B ? TW_B : TW_A;
    uint32_t mode = move_mode(c, thread, src, instruction);
    if (get(thread->own, FP16A_FORCE_Enable)) {
        mode &= ~(uint32_t)TW_MODE_A_TF32;
    } else if (get(thread->config, ALU_ACC_CTRL_Fp32_enabled) || get(thread->config, ALU_ACC_CTRL_INT8_math_enabled)) {
        mode |= TW_MODE_WORDS;
    }
    if (!(mode & TW_MODE_WORDS) && mode & (TW_MODE_A_TF32 | TW_MODE_LOW_HALF)) {
        return tw_refuse(c, "a move of %s from a 16-bit Dest is undefined",
                         mode & TW_MODE_A_TF32 ? "tf32" : "low halves");
    }
    const uint32_t rows = bits_at(instruction, 13, 1) ? HALF_BLOCK : 1;
    const uint32_t dest_row = dest_row_of(thread, instruction) & -rows;
    await_dest(c, thread, dest_row);
    return move_to_src(c, thread, instruction, src,
                       (tw_matrix_form){TW_RECORD_DEST_TO_SRC, (uint8_t)rows, (uint16_t)mode},
                       (tw_matrix_step){.dest_row = dest_row});
}

bool tw_issue_b_to_a(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    const uint32_t rows = bits_at(instruction, 13, 1) ? HALF_BLOCK : 1;
    const tw_matrix_form form = {TW_RECORD_B_TO_A, (uint8_t)rows, (uint16_t)zero_flag_mode(thread)};
    return await_valid(c, thread, NEEDS_B) &&
           move_to_src(c, thread, instruction, TW_A, form,
                       (tw_matrix_step){.b_row = matrix_row(c, TW_B, src_row(thread, TW_B, instruction, rows))});
}

/* Only the second face of SrcB can be transposed. */
bool tw_issue_transpose_b(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    (void)instruction;
    if (!await_valid(c, thread, NEEDS_B)) {
        return false;
    }
    occupy(thread, 0, 1);
    add_step(c, (tw_matrix_form){TW_RECORD_TRANSPOSE, TW_FACE_ROWS, 0}, 0,
             (tw_matrix_step){.b_row = matrix_row(c, TW_B, TW_FACE_ROWS)});
    return true;
}

bool tw_issue_shift_b(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    if (!await_valid(c, thread, NEEDS_B)) {
        return false;
    }
    occupy(thread, 0, TW_TENSIX_SHIFT_B);
    thread->cycle += TW_TENSIX_SHIFT_B - 1;
    return finish_move(c, thread, instruction,
                       (tw_matrix_form){TW_RECORD_SHIFT, 1, bits_at(instruction, 10, 1) ? 0 : TW_MODE_ROTATE},
                       (tw_matrix_step){.b_row = matrix_row(c, TW_B, src_row(thread, TW_B, instruction, 1))});
}

/* ---- Clearing ---- */

bool tw_issue_zero_src(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    occupy(thread, 0, 1);
    for (uint32_t src = TW_A; src <= TW_B; src++) {
        const uint32_t chosen = bits_at(instruction, 3, 1) ? c->sources[src].matrix_bank : c->sources[src].unpack_bank;
        for (uint32_t bank = 0; bank < 2 && bits_at(instruction, src, 1); bank++) {
            if (bank == chosen || bits_at(instruction, 2, 1)) {
                fill_bank(c, src, bank, src == TW_A && bits_at(instruction, 4, 1));
            }
        }
    }
    return true;
}

bool tw_issue_zero_dest(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    enum { ONE_ROW, ONE_FACE, HALF, ALL, NO_FACE = 0xFF };
    const uint32_t extent = bits_at(instruction, 19, 2);
    const bool words = bits_at(instruction, 18, 1);
    const uint32_t row = dest_row_of(thread, instruction);
    tw_flags_record record = {TW_RECORD_ZERO_FLAGS, !bits_at(instruction, 17, 1), false, 0, TW_DEST_ROWS};
    if (extent == ONE_ROW) {
        /* The vendor's scalar reduction leaves the bit clear in a 32-bit Dest. */
        const bool is_wide = words || get(thread->config, ALU_ACC_CTRL_Fp32_enabled);
        record.first = (uint16_t)(is_wide ? tw_dest_flag_of_words(row) : row);
        record.count = 1;
    } else if (extent == ONE_FACE) {
        /* The face is counted from the half of Dest that the row is in. */
        const uint32_t half = TW_DEST_ROWS / 2 >> words;
        const bool is_relative = !get(thread->config, DEST_ACCESS_CFG_zeroacc_absolute_tile_mode);
        const uint32_t first = bits_at(instruction, 0, 10) * TW_FACE_ROWS + (is_relative && row >= half ? half : 0);
        record.words = words;
        record.first = (uint16_t)((first << words) % TW_DEST_ROWS);
        /* The vendor's code names this face when it wants only the address modifier. */
        record.count = bits_at(instruction, 0, 10) == NO_FACE ? 0 : TW_FACE_ROWS << words;
    } else if (extent == HALF) {
        record.count = TW_DEST_ROWS / 2;
        record.first = instruction & 1 ? record.count : 0;
    }
    occupy(thread, 0, 1);
    if (record.count) {
        open_record(c, (tw_tensix_work){.weight = 1})->flags = record;
    }
    if (extent < HALF) {
        modify_rows(thread, bits_at(instruction, 14, 3), true);
    }
    return true;
}
