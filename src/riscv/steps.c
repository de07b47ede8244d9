#include "riscv/steps.h"

uint64_t tw_pause_at(tw_turn *turn, const tw_instruction *at, uint64_t cycle) {
    return tw_stop_at(turn, at, cycle, cycle >= turn->until ? TW_STOPPED_IN_TIME : TW_GOES_ON);
}

uint64_t tw_follow_latch(tw_turn *turn, const tw_instruction *at, uint64_t cycle) {
    tw_save(turn, at, cycle);
    turn->hart->env->follow_latch(turn->hart, at);
    return tw_end_slow_step(turn, at, TW_STEP_DONE);
}

/* Translated code moves no taint, so it is left as soon as a register has one. */
static inline uint64_t leave_if_tainted(tw_turn *turn, const tw_instruction *at, uint64_t cycle) {
    if (!turn->hart->tags[at->rd].taint || at->rd == TW_NO_REGISTER) {
        return cycle;
    }
    turn->hart->is_untainted = false;
    return cycle == TW_NO_CYCLE ? cycle : tw_stop_at(turn, at + 1, cycle, TW_GOES_ON);
}

/* Translated code takes a register that was ready to stay so, which an ecall undoes by setting the clock back. */
static inline uint64_t leave_if_set_back(tw_turn *turn, const tw_instruction *at, uint32_t opcode, uint64_t before,
                                         uint64_t cycle) {
    const bool is_undone = opcode == TW_OP_ECALL && cycle < before && cycle < turn->hart->all_ready;
    return is_undone ? tw_stop_at(turn, at + 2, cycle, TW_GOES_ON) : cycle;
}

#define STEP(name, checked) \
    leave_if_set_back(turn, at, TW_OP_##name, cycle, tw_step_##name(turn, turn->hart, at, cycle, checked))
#define DEFINE(name)                                                                          \
    static uint64_t plain_##name(tw_turn *turn, const tw_instruction *at, uint64_t cycle) {   \
        return STEP(name, false);                                                             \
    }                                                                                         \
    static uint64_t checked_##name(tw_turn *turn, const tw_instruction *at, uint64_t cycle) { \
        return leave_if_tainted(turn, at, STEP(name, true));                                  \
    }
#define DEFINE_ONE(name, ...) DEFINE(name)
#define DEFINE_PAIR(name, ...) DEFINE(name) DEFINE(name##_I)

#define ROW(name) [TW_OP_##name] = {plain_##name, checked_##name},
#define ONE_ROW(name, ...) ROW(name)
#define PAIR_OF_ROWS(name, ...) ROW(name) ROW(name##_I)

/* clang-format off */
TW_OTHER_OPCODES(DEFINE) TW_ARITHMETIC(DEFINE_PAIR) TW_MULTIPLIES(DEFINE_ONE) TW_DIVIDES(DEFINE_ONE)
TW_LOADS(DEFINE_ONE) TW_STORES(DEFINE_ONE)

tw_step *tw_step_of(uint32_t opcode, bool checked) {
    static tw_step *const steps[][2] = {
        TW_OTHER_OPCODES(ROW) TW_ARITHMETIC(PAIR_OF_ROWS) TW_MULTIPLIES(ONE_ROW) TW_DIVIDES(ONE_ROW)
        TW_LOADS(ONE_ROW) TW_STORES(ONE_ROW)};
    return steps[opcode][checked];
}
/* clang-format on */
