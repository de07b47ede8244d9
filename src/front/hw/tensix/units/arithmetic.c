/* The matrix unit's (FPU's) arithmetic instructions. */
#include "front/hw/tensix/units/matrix.h"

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

/* The rows are those within each bank. */
static inline bool issue_arithmetic(tw_coprocessor *c, tw_thread *thread, uint32_t instruction, tw_matrix_form form,
                                    uint32_t a_row, uint32_t b_row) {
    /* A product with one row of SrcB goes to the even or to the odd rows of its block. */
    const uint32_t odd_bit = form.kind == TW_RECORD_MATMUL && form.mode & TW_MODE_ONE_ROW;
    const uint32_t dest_row = dest_row_of(thread, instruction) & (-(uint32_t)form.rows | odd_bit);
    const uint32_t phase = (thread->rows.phase + get(thread->own, FIDELITY_BASE_Phase)) & 3;
    if (phase && form.kind == TW_RECORD_ADD && !(form.mode & TW_MODE_INT8)) {
        return tw_refuse(c, "a sum in fidelity phase %u is not modelled", phase);
    }
    if (form.mode & TW_MODE_ACCUMULATE) {
        await_dest(c, thread, dest_row);
    }
    occupy(thread, 0, TW_TENSIX_MATRIX_LATENCY);
    c->block_readable_at[dest_row / BLOCK] = thread->cycle + TW_TENSIX_DEST_HAZARD;
    add_step(c, form, 0, (tw_matrix_step){dest_row, phase, matrix_row(c, TW_A, a_row), matrix_row(c, TW_B, b_row)});
    modify_rows(thread, bits_at(instruction, form.rows == BLOCK ? 14 : 15, 3), true);
    flip_banks(c, thread, instruction);
    return true;
}

/* MVMUL, DOTPV and GAPOOL. */
bool tw_issue_matmul(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    if (!await_valid(c, thread, NEEDS_A | NEEDS_B)) {
        return false;
    }
    const bool pools = opcode_of(instruction) == TW_OP_GAPOOL;
    const bool one_row = !pools && bits_at(instruction, 19, 1);
    const uint32_t mode = arithmetic_mode(c, thread) | TW_MODE_ACCUMULATE | one_row * TW_MODE_ONE_ROW;
    const uint32_t a_row = src_row(thread, TW_A, 0, BLOCK);
    if (mode & TW_MODE_KEEP_DENORMALS && !(mode & TW_MODE_INT8)) {
        return tw_refuse(c,
                         "the configuration field ALU_ACC_CTRL_Zero_Flag_disabled_src is set, which is not modelled");
    }
    if (a_row + TW_FACE_ROWS > TW_BANK_ROWS) {
        return tw_refuse(c, "16 rows from row %u pass the end of SrcA", a_row);
    }
    const tw_matrix_form form = {TW_RECORD_MATMUL, pools ? HALF_BLOCK : BLOCK, (uint16_t)mode};
    return issue_arithmetic(c, thread, instruction, form, a_row, src_row(thread, TW_B, 0, one_row ? 1 : BLOCK));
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
__attribute__((noinline)) const uint32_t *tw_repeat_matrix(tw_coprocessor *c, tw_thread *thread, const uint32_t *next,
                                                           const uint32_t *end) {
    enum { POINTING_BITS = 0x1C3FF };
    tw_matrix_record *record = &c->open.matrix;
    const tw_matrix_form form = record->form;
    const uint32_t model = next[-1] & ~POINTING_BITS;
    if (flips_of(model) || (form.kind == TW_RECORD_MATMUL && form.mode & TW_MODE_ONE_ROW)) {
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
        *readable_at = cycle + TW_TENSIX_DEST_HAZARD;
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
