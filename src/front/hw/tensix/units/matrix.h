/* What the matrix unit's instructions share: their formats, their timing, and the record that they add a step to. */
#pragma once

#include <string.h>

#include "front/hw/tensix/units/banks.h"
#include "front/hw/tensix/units/counters.h"

enum { BLOCK = TW_DEST_BLOCK_ROWS, HALF_BLOCK = BLOCK / 2 };

/* ---- Formats ---- */

/* A bank's format is the one that it was unpacked in, unless the thread has turned that off for the Src `setting`. */
static inline uint32_t format_of(tw_coprocessor *c, const tw_thread *thread, uint32_t setting, uint32_t src) {
    return get(thread->own + setting, DISABLE_IMPLIED_SRCA_FMT_Base) ? configured_format(thread->config, setting)
                                                                     : matrix_bank(c, src)->format;
}

static inline uint32_t style_of(uint32_t format, uint32_t if_tf32, uint32_t if_fp16) {
    return format == TW_FORMAT_TF32 ? if_tf32 : tw_format_table[format].has_short_exponent ? if_fp16 : 0;
}

static inline uint32_t style_of_b(tw_coprocessor *c, const tw_thread *thread) {
    return style_of(format_of(c, thread, TW_B, TW_B), TW_MODE_B_TF32, TW_MODE_B_FP16);
}

static inline uint32_t zero_flag_mode(const tw_thread *thread) {
    return get(thread->config, ALU_ACC_CTRL_Zero_Flag_disabled_src) * TW_MODE_KEEP_DENORMALS |
           get(thread->config, ALU_ACC_CTRL_Zero_Flag_disabled_dst) * TW_MODE_IGNORE_ZERO_FLAGS;
}

/* ---- Steps ---- */

/* Keeps the thread's instructions in order through the unit. `kind` is the opcode of a move to Src, or else 0. */
static inline void occupy(tw_thread *thread, uint32_t kind, uint32_t latency_cycles) {
    if (kind != thread->last_move) {
        delay_until(&thread->cycle, thread->matrix_free_at);
        thread->last_move = kind;
    }
    if (kind) {
        thread->matrix_free_at = thread->cycle + latency_cycles;
    }
    delay_until(&thread->done_at[TW_UNIT_MATRIX], thread->cycle + latency_cycles);
}

static inline void await_dest(const tw_coprocessor *c, tw_thread *thread, uint32_t row) {
    delay_until(&thread->cycle, tw_max64(thread->dest_readable_at, c->block_readable_at[row / BLOCK]));
}

static inline void open_steps(tw_coprocessor *c, tw_matrix_form form, uint32_t blocked_columns) {
    static const uint8_t nanoseconds_per_row[TW_RECORD_SHIFT + 1] = {
        [TW_RECORD_MATMUL] = 4, [TW_RECORD_MULTIPLY] = 2, [TW_RECORD_MAX_POOL] = 8};
    tw_matrix_record *record = &open_record(c, (tw_tensix_work){0})->matrix;
    record->form = form;
    record->blocked_columns = (uint16_t)blocked_columns;
    record->count = 0;
    c->step_weight = form.rows * (1U + nanoseconds_per_row[form.kind]);
}

static inline void append_step(tw_coprocessor *c, tw_matrix_step step) {
    uint32_t word = 0; /* or GCC stores it field by field */
    memcpy(&word, &step, sizeof step);
    memcpy(&c->open.matrix.steps[c->open.matrix.count++], &word, sizeof word);
    c->open_work.weight += c->step_weight;
}

static inline void add_step(tw_coprocessor *c, tw_matrix_form form, uint32_t blocked_columns, tw_matrix_step step) {
    const tw_matrix_record *record = &c->open.matrix;
    note_arithmetic(c, thread_of(c, c->origin.client), TW_NOTE_MATRIX);
    if (!is_open(c, form.kind) || record->form.mode != form.mode || record->form.rows != form.rows ||
        record->blocked_columns != blocked_columns || record->count == TW_MATRIX_STEPS) {
        open_steps(c, form, blocked_columns);
    }
    append_step(c, step);
}

static inline uint32_t src_row(const tw_thread *thread, uint32_t src, uint32_t offset, uint32_t alignment) {
    return (thread->rows.src[src].at + offset) & SRC_ROW_MASK & -alignment;
}
