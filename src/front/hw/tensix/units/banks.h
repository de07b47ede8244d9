/* The banks of SrcA and SrcB, which pass between an unpacker and the matrix unit.
 *
 * The card does not wait before it hands over a bank, and loses step if the bank is not its to give. Here instructions
 * do not run in the order of their cycles, so a hand-over waits for its bank. */
#pragma once

#include "front/hw/tensix/control/control.h"

enum { NEEDS_A = 1 << TW_A, NEEDS_B = 1 << TW_B };

static inline tw_bank *matrix_bank(tw_coprocessor *c, uint32_t src) {
    tw_source *source = c->sources + src;
    return source->banks + source->matrix_bank;
}

static inline tw_bank *unpack_bank(tw_coprocessor *c, uint32_t src) {
    tw_source *source = c->sources + src;
    return source->banks + source->unpack_bank;
}

/* As records number it. */
static inline uint32_t first_row_of(uint32_t src, uint32_t bank) { return (2 * src + bank) * TW_BANK_ROWS; }

static inline uint32_t matrix_row(const tw_coprocessor *c, uint32_t src, uint32_t row) {
    return first_row_of(src, c->sources[src].matrix_bank) + row;
}

/* `needs` has a bit for each Src. */
static inline bool await_valid(tw_coprocessor *c, tw_thread *thread, uint32_t needs) {
    for (uint32_t src = TW_A; src <= TW_B; src++) {
        if (needs >> src & 1) {
            if (!matrix_bank(c, src)->is_valid) {
                return stall(thread, (tw_tensix_need){TW_NEEDS_FILLED_SRC, src});
            }
            if (matrix_bank(c, src)->handed_over_at > thread->cycle) {
                tw_await_operand(c, thread, src, matrix_bank(c, src)->handed_over_at);
            }
        }
    }
    return true;
}

static inline bool await_free(tw_thread *thread, const tw_bank *bank, uint32_t src) {
    return !bank->is_valid || stall(thread, (tw_tensix_need){TW_NEEDS_FREE_SRC, src});
}

static inline void give_to_matrix(tw_coprocessor *c, uint32_t src, uint32_t format, uint64_t cycle) {
    tw_bank *bank = unpack_bank(c, src);
    bank->is_valid = true;
    bank->format = (uint8_t)format;
    bank->handed_over_at = cycle;
    bank->push = c->threads[0].front.finished;
    c->sources[src].unpack_bank ^= 1;
    tw_recheck_waits(c);
}

/* `releases` and `flips` have a bit for each Src. */
static inline void release_banks(tw_coprocessor *c, const tw_thread *thread, uint32_t releases, uint32_t flips) {
    for (uint32_t src = TW_A; src <= TW_B; src++) {
        if (releases >> src & 1) {
            matrix_bank(c, src)->is_valid = false;
            delay_until(&c->spent_push, matrix_bank(c, src)->push);
            matrix_bank(c, src)->handed_over_at = thread->cycle + TW_TENSIX_BANK_RELEASE;
        }
        c->sources[src].matrix_bank ^= flips >> src & 1;
    }
    tw_recheck_waits(c);
}

/* The banks that an instruction with the usual two bits for it flips, and of those, releases. */
static inline uint32_t flips_of(uint32_t instruction) { return bits_at(instruction, 22, 2); }

static inline uint32_t releases_of(const tw_thread *thread, uint32_t instruction) {
    return flips_of(instruction) & ~thread->own[word_of(CLR_DVALID_Disable)];
}

static inline void flip_banks(tw_coprocessor *c, const tw_thread *thread, uint32_t instruction) {
    if (flips_of(instruction)) {
        release_banks(c, thread, releases_of(thread, instruction), flips_of(instruction));
    }
}

/* With zeros, or with all ones, which is below every number. */
static inline void fill_bank(tw_coprocessor *c, uint32_t src, uint32_t index, bool with_ones) {
    enum { NANOSECONDS = 30 };
    tw_bank *bank = &c->sources[src].banks[index];
    if (with_ones || !bank->is_blank) {
        open_record(c, (tw_tensix_work){.weight = NANOSECONDS})->fill =
            (tw_fill_record){TW_RECORD_FILL_BANK, (uint8_t)first_row_of(src, index), with_ones ? 0xFFFFE000U : 0};
    }
    bank->is_blank = !with_ones;
}

/* Where the thread's next unpack starts in a fresh bank. */
static inline uint32_t base_row(const tw_thread *thread, uint32_t src) {
    return get(thread->own + src, SRCA_SET_Base) * TW_FACE_ROWS;
}
