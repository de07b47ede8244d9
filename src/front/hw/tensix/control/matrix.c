/* The matrix unit (FPU): resolves an instruction's formats and rows, times it, and adds a step to a record. */

#include "front/hw/tensix/control/banks.h"
#include "front/hw/tensix/control/counters.h"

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

static inline uint32_t arithmetic_mode(tw_coprocessor *c, const tw_thread *thread) {
    if (get(thread->own, FP16A_FORCE_Enable)) {
        return zero_flag_mode(thread) | TW_MODE_FP16;
    }
    if (get(thread->config, ALU_ACC_CTRL_INT8_math_enabled)) {
        return zero_flag_mode(thread) | TW_MODE_INT8 | TW_MODE_WORDS;
    }
    return zero_flag_mode(thread) | style_of(format_of(c, thread, TW_A, TW_A), TW_MODE_A_TF32, TW_MODE_FP16) |
           style_of_b(c, thread) | get(thread->config, ALU_ACC_CTRL_Fp32_enabled) * TW_MODE_WORDS;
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

static void open_steps(tw_coprocessor *c, tw_matrix_form form, uint32_t blocked_columns) {
    static const uint8_t nanoseconds_per_row[TW_RECORD_SHIFT + 1] = {
        [TW_RECORD_MATMUL] = 4, [TW_RECORD_MULTIPLY] = 2, [TW_RECORD_MAX_POOL] = 8};
    tw_matrix_record *record = &open_record(c, (tw_tensix_work){0})->matrix;
    record->form = form;
    record->blocked_columns = (uint16_t)blocked_columns;
    record->count = 0;
    c->step_weight = form.rows * (1U + nanoseconds_per_row[form.kind]);
}

static inline void append_step(tw_coprocessor *c, tw_matrix_step step) {
    c->open.matrix.steps[c->open.matrix.count++] = step;
    c->open_work.weight += c->step_weight;
}

static inline void add_step(tw_coprocessor *c, tw_matrix_form form, uint32_t blocked_columns, tw_matrix_step step) {
    const tw_matrix_record *record = &c->open.matrix;
    if (!is_open(c, form.kind) || record->form.mode != form.mode || record->form.rows != form.rows ||
        record->blocked_columns != blocked_columns || record->count == TW_MATRIX_STEPS) {
        open_steps(c, form, blocked_columns);
    }
    append_step(c, step);
}

/* ---- Arithmetic ---- */

/* The rows are those within each bank. */
static inline bool issue_arithmetic(tw_coprocessor *c, tw_thread *thread, uint32_t instruction, tw_matrix_form form,
                                    uint32_t a_row, uint32_t b_row) {
    const uint32_t dest_row = dest_row_of(thread, instruction) & -(uint32_t)form.rows;
    const uint32_t phase = (thread->rows.phase + get(thread->own, FIDELITY_BASE_Phase)) & 3;
    if (phase && form.kind == TW_RECORD_ADD && !(form.mode & TW_MODE_INT8)) {
        return tw_refuse(c, "a sum in fidelity phase %u is not modelled", phase);
    }
    if (form.mode & TW_MODE_ACCUMULATE) {
        await_dest(c, thread, dest_row);
    }
    occupy(thread, 0, TW_TENSIX_MATRIX_LATENCY);
    c->block_readable_at[dest_row / BLOCK] = thread->cycle + TW_TENSIX_MATRIX_LATENCY;
    add_step(c, form, 0, (tw_matrix_step){dest_row, phase, matrix_row(c, TW_A, a_row), matrix_row(c, TW_B, b_row)});
    modify_rows(thread, bits_at(instruction, form.rows == BLOCK ? 14 : 15, 3), true);
    flip_banks(c, thread, instruction);
    return true;
}

static inline uint32_t src_row(const tw_thread *thread, uint32_t src, uint32_t offset, uint32_t alignment) {
    return (thread->rows.src[src].at + offset) & SRC_ROW_MASK & -alignment;
}

/* MVMUL, DOTPV and GAPOOL. */
bool tw_issue_matmul(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    if (!await_valid(c, thread, NEEDS_A | NEEDS_B)) {
        return false;
    }
    const bool pools = opcode_of(instruction) == TW_OP_GAPOOL;
    const uint32_t mode = arithmetic_mode(c, thread) | TW_MODE_ACCUMULATE;
    const uint32_t a_row = src_row(thread, TW_A, 0, BLOCK);
    if (!pools && bits_at(instruction, 19, 1)) {
        return tw_refuse(c, "the broadcast of one row of SrcB is not modelled");
    }
    if (mode & TW_MODE_KEEP_DENORMALS && !(mode & TW_MODE_INT8)) {
        return tw_refuse(c,
                         "the configuration field ALU_ACC_CTRL_Zero_Flag_disabled_src is set, which is not modelled");
    }
    if (a_row + TW_FACE_ROWS > TW_BANK_ROWS) {
        return tw_refuse(c, "16 rows from row %u pass the end of SrcA", a_row);
    }
    const tw_matrix_form form = {TW_RECORD_MATMUL, pools ? HALF_BLOCK : BLOCK, (uint16_t)mode};
    return issue_arithmetic(c, thread, instruction, form, a_row, src_row(thread, TW_B, 0, BLOCK));
}

/* ELWADD, ELWSUB and ELWMUL. */
bool tw_issue_elementwise(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    if (!await_valid(c, thread, NEEDS_A | NEEDS_B)) {
        return false;
    }
    const bool multiplies = opcode_of(instruction) == TW_OP_ELWMUL;
    const bool one_row = bits_at(instruction, 20, 1);
    const uint32_t mode = arithmetic_mode(c, thread) | bits_at(instruction, 19, 1) * TW_MODE_ONE_COLUMN |
                          one_row * TW_MODE_ONE_ROW | (multiplies | bits_at(instruction, 21, 1)) * TW_MODE_ACCUMULATE |
                          (opcode_of(instruction) == TW_OP_ELWSUB) * TW_MODE_SUBTRACT;
    const tw_matrix_form form = {multiplies ? TW_RECORD_MULTIPLY : TW_RECORD_ADD, BLOCK, (uint16_t)mode};
    return issue_arithmetic(c, thread, instruction, form, src_row(thread, TW_A, 0, BLOCK),
                            src_row(thread, TW_B, 0, one_row ? 1 : BLOCK));
}

/* The last instruction's form is in the open record, and nothing that decides it has changed since. */
const uint32_t *tw_repeat_matrix(tw_coprocessor *c, tw_thread *thread, const uint32_t *next, const uint32_t *end) {
    enum { POINTING_BITS = 0x1C3FF };
    tw_matrix_record *record = &c->open.matrix;
    const tw_matrix_form form = record->form;
    const uint32_t model = next[-1] & ~POINTING_BITS;
    if (flips_of(model)) {
        return next;
    }
    const uint32_t dest_base = dest_row_of(thread, 0) - thread->rows.dest.at;
    const uint32_t phase_base = get(thread->own, FIDELITY_BASE_Phase);
    const uint32_t a_base = matrix_row(c, TW_A, 0);
    const uint32_t b_base = matrix_row(c, TW_B, 0);
    const uint32_t b_mask = form.mode & TW_MODE_ONE_ROW ? SRC_ROW_MASK : SRC_ROW_MASK & -BLOCK;
    tw_rows rows = thread->rows;
    uint64_t cycle = thread->cycle;
    for (; next != end && (*next & ~POINTING_BITS) == model; next++, cycle++) {
        const tw_matrix_step step = {(*next + dest_base + rows.dest.at) & DEST_ROW_MASK & -BLOCK,
                                     (rows.phase + phase_base) & 3, a_base + (rows.src[TW_A].at & -BLOCK),
                                     b_base + (rows.src[TW_B].at & b_mask)};
        if (form.kind == TW_RECORD_ADD ? step.phase
                                       : rows.src[TW_A].at >= TW_BANK_ROWS - BLOCK && form.kind == TW_RECORD_MATMUL) {
            break; /* for its handler to judge */
        }
        uint64_t *readable_at = &c->block_readable_at[step.dest_row / BLOCK];
        cycle = form.mode & TW_MODE_ACCUMULATE ? tw_max64(cycle, *readable_at) : cycle;
        *readable_at = cycle + TW_TENSIX_MATRIX_LATENCY;
        if (record->count == TW_MATRIX_STEPS) {
            open_steps(c, form, 0);
        }
        append_step(c, step);
        apply_modifier(&rows, thread->own + bits_at(*next, 14, 3), true);
    }
    thread->rows = rows;
    thread->cycle = cycle;
    thread->done_at[TW_UNIT_MATRIX] = cycle - 1 + TW_TENSIX_MATRIX_LATENCY;
    return next;
}

bool tw_issue_max_pool(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    if (!await_valid(c, thread, NEEDS_A | NEEDS_B)) {
        return false;
    }
    const uint32_t mode =
        arithmetic_mode(c, thread) | TW_MODE_ACCUMULATE | bits_at(instruction, 14, 1) * TW_MODE_ARGMAX;
    if (!bits_at(instruction, 19, 1)) {
        return tw_refuse(c, "a pool of less than 16 x 16 is not modelled");
    }
    if (mode & TW_MODE_FP16 && mode & TW_MODE_WORDS && !(mode & TW_MODE_ARGMAX)) {
        return tw_refuse(c, "a pool of fp16 into a 32-bit Dest is not modelled");
    }
    return issue_arithmetic(c, thread, instruction, (tw_matrix_form){TW_RECORD_MAX_POOL, HALF_BLOCK, (uint16_t)mode},
                            src_row(thread, TW_A, 0, TW_FACE_ROWS), src_row(thread, TW_B, 0, BLOCK));
}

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
        record.first = (uint16_t)(words ? tw_dest_flag_of_words(row) : row);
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
