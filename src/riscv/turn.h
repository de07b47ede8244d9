/* One turn of a hart, as the interpreter and translated code share it. */
#pragma once

#include "riscv/hart.h"

struct tw_turn {
    tw_hart *hart;
    tw_instruction *first; /* of the code that is running */
    tw_windows windows;
    uint64_t until;
    uintptr_t skipped;     /* plus the address of the next tw_instruction, it measures what has run: only jumps count */
    uint64_t steady_since; /* the cycle in which translated code entered a steady loop */
    tw_streak *steady_streaks[TW_STREAKS]; /* of that loop's loads from L1, in their order */
    tw_stop stop;
};

/* Most turns never touch L1, so its windows start closed. */
static inline void tw_close_windows(tw_turn *turn) {
    turn->windows.l1 = NULL;
    turn->windows.l1_loads = turn->windows.l1_stores = (tw_window){0};
    turn->windows.private_stores = tw_private_stores(turn->hart);
}

/* Each runs from `at` until it stops, or until the first jump that it makes in or after cycle `pause`. */
void tw_interpret(tw_turn *turn, const tw_instruction *at, uint64_t pause);
void tw_interpret_checked(tw_turn *turn, const tw_instruction *at, uint64_t pause);

/* The step of any instruction but a branch, for translated code. Going on to the next instruction that is
 * to run is left to the caller, except by JALR. */
tw_step *tw_step_of(uint32_t opcode, bool checked);

/* The step before a checked store to a latch. It takes no time. */
uint64_t tw_follow_latch(tw_turn *turn, const tw_instruction *at, uint64_t cycle);

/* The step that follows a jump to `at`, if the hart is to stop there. */
uint64_t tw_pause_at(tw_turn *turn, const tw_instruction *at, uint64_t cycle);
