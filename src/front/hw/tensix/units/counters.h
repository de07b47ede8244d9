/* The row counters (RWCs) of the matrix and vector units, and the address counters (ADCs) of unpackers and packer. */
#pragma once

#include "front/hw/tensix/control/control.h"

enum { SRC_ROW_MASK = TW_BANK_ROWS - 1, DEST_ROW_MASK = TW_DEST_ROWS - 1 };

static inline uint32_t axis_mask(uint32_t axis) { return axis == TW_X ? 0x3FFFF : axis == TW_Y ? 0x1FFF : 0xFF; }

static inline void set_counter(tw_counter *counter, uint32_t value) { *counter = (tw_counter){value, value}; }

static inline void step_counter(tw_counter *counter, uint32_t step, bool from_mark, uint32_t mask) {
    if (from_mark) {
        set_counter(counter, (counter->mark + step) & mask);
    } else {
        counter->at = (counter->at + step) & mask;
    }
}

/* A part of an address modifier: a step of `width` bits, a bit to step from the mark, and a bit to clear. */
static inline void modify_counter(tw_counter *counter, uint32_t modifier, uint32_t width, uint32_t mask) {
    if (modifier >> (width + 1) & 1) {
        set_counter(counter, 0);
    } else {
        step_counter(counter, bits_at(modifier, 0, width), modifier >> width & 1, mask);
    }
}

/* `words` is the thread's configuration, from the modifier's number on. The vector unit leaves the phase alone. */
static inline __attribute__((always_inline)) void apply_modifier(tw_rows *rows, const uint32_t *words,
                                                                 bool with_phase) {
    if (words[word_of(ADDR_MOD_AB)]) {
        modify_counter(&rows->src[TW_A], get_nth(words, ADDR_MOD_AB, TW_A), 6, SRC_ROW_MASK);
        modify_counter(&rows->src[TW_B], get_nth(words, ADDR_MOD_AB, TW_B), 6, SRC_ROW_MASK);
    }
    const uint32_t of_dest = get(words, ADDR_MOD_DST);
    if (of_dest <= DEST_ROW_MASK) {
        step_counter(&rows->dest, of_dest, false, DEST_ROW_MASK);
        return;
    }
    const bool marks = bits_at(of_dest, 12, 1);
    if (marks) {
        rows->dest.mark = rows->dest.at;
    }
    modify_counter(&rows->dest, marks ? of_dest | 1 << 10 : of_dest, 10, DEST_ROW_MASK);
    if (with_phase) {
        rows->phase = bits_at(of_dest, 15, 1) ? 0 : (rows->phase + bits_at(of_dest, 13, 2)) & 3;
    }
}

static inline void modify_rows(tw_thread *thread, uint32_t modifier, bool with_phase) {
    apply_modifier(&thread->rows, thread->own + modifier, with_phase);
}

/* What the counter adds to the row of Dest that an instruction names. */
static inline uint32_t counted_rows(const tw_thread *thread) {
    return thread->rows.dest.at + get(thread->config, DEST_REGW_BASE_Base);
}

static inline uint32_t dest_row_of(const tw_thread *thread, uint32_t instruction) {
    return (instruction + get(thread->own, DEST_TARGET_REG_CFG_MATH_Offset) + counted_rows(thread)) & DEST_ROW_MASK;
}
