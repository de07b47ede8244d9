/* The instructions that only set counters or hand over banks. */
#include "front/hw/tensix/units/counters.h"

#include "front/hw/tensix/units/banks.h"

/* ---- Row counters: SrcA's, SrcB's and Dest's, in the order of their bits ---- */

enum { DEST = 2 };

static tw_counter *row_counter(tw_thread *thread, uint32_t which) {
    return which == DEST ? &thread->rows.dest : &thread->rows.src[which];
}

static uint32_t row_mask(uint32_t which) { return which == DEST ? DEST_ROW_MASK : SRC_ROW_MASK; }

bool tw_issue_set_rwc(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    if (!await_valid(c, thread, releases_of(thread, instruction))) {
        return false;
    }
    for (uint32_t which = 0; which <= DEST; which++) {
        tw_counter *counter = row_counter(thread, which);
        const bool from_itself = which == DEST && bits_at(instruction, 21, 1);
        if (from_itself || bits_at(instruction, which, 1)) {
            const uint32_t base = from_itself ? counter->at : bits_at(instruction, 18 + which, 1) ? counter->mark : 0;
            set_counter(counter, (base + bits_at(instruction, 6 + 4 * which, 4)) & row_mask(which));
        }
    }
    if (bits_at(instruction, 3, 1)) {
        thread->rows.phase = 0;
    }
    flip_banks(c, thread, instruction);
    return true;
}

bool tw_issue_step_rwc(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    (void)c;
    for (uint32_t which = 0; which <= DEST; which++) {
        step_counter(row_counter(thread, which), bits_at(instruction, 6 + 4 * which, 4),
                     bits_at(instruction, 18 + which, 1), row_mask(which));
    }
    return true;
}

/* ---- Banks ---- */

bool tw_issue_clear_valid(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    if (instruction & 1) {
        for (uint32_t src = TW_A; src <= TW_B; src++) {
            tw_source *source = &c->sources[src];
            source->unpack_bank = source->matrix_bank = 0;
            source->banks[0] = source->banks[1] = (tw_bank){.handed_over_at = thread->cycle};
        }
        tw_recheck_waits(c);
        return true;
    }
    if (!await_valid(c, thread, flips_of(instruction))) {
        return false;
    }
    release_banks(c, thread, flips_of(instruction), instruction & 2 ? 0 : flips_of(instruction));
    return true;
}

/* The documents leave the bank's format open, and say that in practice it is the last one unpacked. */
bool tw_issue_set_valid(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    for (uint32_t src = TW_A; src <= TW_B; src++) {
        if (instruction >> src & 1 && !await_free(thread, unpack_bank(c, src), src)) {
            return false;
        }
    }
    for (uint32_t src = TW_A; src <= TW_B; src++) {
        if (instruction >> src & 1) {
            thread->unpack_rows[src] = (uint8_t)base_row(thread, src);
            give_to_matrix(c, src, c->sources[src].last_format, thread->cycle + 1);
        }
    }
    return true;
}

/* ---- Address counters ---- */

/* A bit for each of the two unpackers and the packer. */
static uint32_t chosen_adcs(uint32_t instruction) { return bits_at(instruction, 21, 3); }

/* An override of 1 to 3 names another thread's counters. */
static tw_adc *adcs_of(tw_coprocessor *c, tw_thread *thread, uint32_t override) {
    return override ? c->threads[override - 1].adcs : thread->adcs;
}

bool tw_issue_set_adc(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    tw_adc *adcs = adcs_of(c, thread, bits_at(instruction, 16, 2));
    const uint32_t axis = bits_at(instruction, 18, 2);
    for (uint32_t left = chosen_adcs(instruction); left; left &= left - 1) {
        set_counter(&adcs[__builtin_ctz(left)].channels[bits_at(instruction, 20, 1)][axis],
                    instruction & axis_mask(axis));
    }
    return true;
}

bool tw_issue_set_x_range(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    (void)c;
    for (uint32_t left = chosen_adcs(instruction); left; left &= left - 1) {
        for (uint32_t channel = 0; channel < 2; channel++) {
            set_counter(&thread->adcs[__builtin_ctz(left)].channels[channel][TW_X],
                        bits_at(instruction, 10 * channel, 10));
        }
    }
    return true;
}

/* SETADCXY, INCADCXY, ADDRCRXY, and the same three for Z and W. */
bool tw_issue_adc_pairs(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    enum { SETS, STEPS, STEPS_FROM_MARK, ACTIONS };
    const uint32_t action = (opcode_of(instruction) - TW_OP_SETADCXY) % ACTIONS;
    const uint32_t first_axis = opcode_of(instruction) < TW_OP_SETADCZW ? TW_X : TW_Z;
    tw_adc *adcs = adcs_of(c, thread, bits_at(instruction, 18, 2));
    for (uint32_t left = chosen_adcs(instruction); left; left &= left - 1) {
        for (uint32_t chosen = action == STEPS ? 15 : bits_at(instruction, 0, 4); chosen; chosen &= chosen - 1) {
            const uint32_t i = (uint32_t)__builtin_ctz(chosen);
            const uint32_t axis = first_axis + i % 2;
            const uint32_t value = bits_at(instruction, 6 + 3 * i, 3);
            tw_counter *counter = &adcs[__builtin_ctz(left)].channels[i / 2][axis];
            if (action == SETS) {
                set_counter(counter, value);
            } else {
                step_counter(counter, value, action == STEPS_FROM_MARK, axis_mask(axis));
            }
        }
    }
    return true;
}
