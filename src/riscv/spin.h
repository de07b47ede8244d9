/* Dry runs of polling loops: whether one would only go round again, found without changing the hart. */
#pragma once

#include "riscv/hart.h"

enum { TW_LONGEST_SPIN = 32 }; /* instructions of a turn */

/* Reads, with no effect, something outside private RAM. The value may have more bytes above those that are asked for.
 * False if that cannot be done. */
typedef bool tw_peek(void *context, uint32_t address, uint32_t bytes, uint32_t *value);

/* Gives TW_ACCESS_MAY_SPIN to each instruction of a short loop that has a load, and besides only branches and
 * arithmetic. */
void tw_find_spins(tw_code *code);

/* Whether control would return to `load`, which is the hart's next instruction, with all that the turn depends on
 * unchanged. The next turn would then be the same, until something that it loads is written. */
bool tw_loop_spins(const tw_hart *hart, const tw_instruction *load, tw_peek *peek, void *context);

/* Whether the loop is no more than `while (*word != goal)`. */
bool tw_find_goal(const tw_hart *hart, const tw_instruction *load, uint32_t *goal);

/* The first branch that depends on a loaded value. */
typedef struct {
    bool is_taken;
    uint32_t shortfall; /* its other operand, less the one that depends on the value */
} tw_decision;

/* What that branch would do if `load`, which is the hart's next instruction, gave `value`. False if none is near. */
bool tw_decide(const tw_hart *hart, const tw_instruction *load, uint32_t value, tw_peek *peek, void *context,
               tw_decision *decision);
