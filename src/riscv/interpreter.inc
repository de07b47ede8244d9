/* The body of both interpreters. The includer defines INTERPRET, the function's name, and CHECKED. */
#ifndef __clang__
/* Merging the handlers' tails would add a jump to each instruction. */
#pragma GCC optimize("no-crossjumping", "no-gcse", "no-tree-tail-merge", "no-tree-slp-vectorize")
#endif

#include "riscv/steps.h"

/* clang-format off */
#define DISPATCH() do { goto *handlers[at->opcode]; } while (0)
#define GO_TO_TARGET() do { \
        tw_count_jump(turn, at, first + at->imm); \
        at = first + at->imm; \
        if (cycle >= pause) { \
            tw_pause_at(turn, at, cycle); \
            return; \
        } \
        DISPATCH(); \
    } while (0)

#define STEP(name) \
    name: \
        cycle = tw_step_##name(turn, hart, at, cycle, CHECKED); \
        if (TW_OP_##name == TW_OP_JUMP || TW_OP_##name == TW_OP_JAL) { \
            GO_TO_TARGET(); \
        } \
        if (!tw_is_arithmetic(TW_OP_##name) && cycle == TW_NO_CYCLE) { \
            return; \
        } \
        at = TW_OP_##name == TW_OP_COPROCESSOR ? tw_instruction_at(hart->code, hart->state.pc) : at; \
        at += TW_OP_##name == TW_OP_ECALL ? 2 : 1; \
        DISPATCH();
#define ONE_STEP(name, ...) STEP(name)
#define PAIR_OF_STEPS(name, ...) STEP(name) STEP(name##_I)

#define BRANCH(name, taken) \
    name: { \
        const uint32_t a = hart->x[at->rs1]; \
        const uint32_t b = hart->x[at->rs2]; \
        cycle = tw_await_registers(hart, cycle, at->rs1, at->rs2); \
        tw_use_register(turn, at, cycle, at->rs1, TW_USE_IN_BRANCH, CHECKED); \
        tw_use_register(turn, at, cycle, at->rs2, TW_USE_IN_BRANCH, CHECKED); \
        ++cycle; \
        if (taken) { \
            GO_TO_TARGET(); \
        } \
        ++at; \
        DISPATCH(); \
    }

#define HANDLER(name, ...) &&name,
#define PLAIN_HANDLER(name) &&name, /* NOLINT(bugprone-macro-parentheses): a label takes none */
#define HANDLER_PAIR(name, ...) &&name, &&name##_I,

/* NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): one label for each opcode */
void INTERPRET(tw_turn *turn, const tw_instruction *at, uint64_t pause) {
    static const void *const handlers[] = {
        TW_OTHER_OPCODES(PLAIN_HANDLER) TW_ARITHMETIC(HANDLER_PAIR) TW_MULTIPLIES(HANDLER) TW_DIVIDES(HANDLER)
        TW_BRANCHES(HANDLER) TW_LOADS(HANDLER) TW_STORES(HANDLER)};
    tw_hart *const hart = turn->hart;
    const tw_instruction *const first = turn->first;
    uint64_t cycle = hart->state.cycle;
    DISPATCH();

    TW_OTHER_OPCODES(STEP)
    TW_ARITHMETIC(PAIR_OF_STEPS)
    TW_MULTIPLIES(ONE_STEP)
    TW_DIVIDES(ONE_STEP)
    TW_BRANCHES(BRANCH)
    TW_LOADS(ONE_STEP)
    TW_STORES(ONE_STEP)
}
/* clang-format on */
