/* What each instruction does, as a tw_step that the interpreter inlines and that translated code calls.
 *
 * The processor is in order: an instruction starts when its operands are ready and takes one cycle. With `checked`, a
 * tag moves with every value. */
#pragma once

#include <string.h>

#include "riscv/origins.h"
#include "riscv/turn.h"

#define TW_STEP_PART static inline __attribute__((always_inline))
#define TW_STEP(name)                                                                                                  \
    TW_STEP_PART uint64_t tw_step_##name(tw_turn *turn __attribute__((unused)), tw_hart *hart __attribute__((unused)), \
                                         const tw_instruction *at __attribute__((unused)), uint64_t cycle,             \
                                         bool checked __attribute__((unused)))

TW_STEP_PART uint32_t tw_pc_of(const tw_turn *turn, const tw_instruction *at) {
    return turn->hart->code->base + 4 * (uint32_t)(at - turn->first);
}

TW_STEP_PART void tw_save(const tw_turn *turn, const tw_instruction *at, uint64_t cycle) {
    turn->hart->state.pc = tw_pc_of(turn, at);
    turn->hart->state.cycle = cycle;
}

TW_STEP_PART uint64_t tw_stop_at(tw_turn *turn, const tw_instruction *at, uint64_t cycle, tw_stop stop) {
    tw_save(turn, at, cycle);
    turn->skipped += (uintptr_t)(at + 1);
    turn->stop = stop;
    return TW_NO_CYCLE;
}

TW_STEP_PART void tw_count_jump(tw_turn *turn, const tw_instruction *from, const tw_instruction *to) {
    turn->skipped += (uintptr_t)(from + 1) - (uintptr_t)to;
}

TW_STEP_PART uint64_t tw_deliver_in(tw_hart *hart, const tw_instruction *at, uint64_t cycle, uint32_t latency) {
    hart->ready[at->rd] = cycle + latency;
    hart->all_ready = tw_max64(hart->all_ready, cycle + latency);
    return cycle + 1;
}

TW_STEP_PART void tw_set_result(tw_hart *hart, const tw_instruction *at, uint32_t value, tw_tag tag, bool checked) {
    hart->x[at->rd] = value;
    if (checked) {
        hart->tags[at->rd] = tag;
    }
}

TW_STEP_PART void tw_use_register(const tw_turn *turn, const tw_instruction *at, uint64_t cycle, uint32_t reg,
                                  tw_use use, bool checked) {
    if (checked && turn->hart->tags[reg].taint) {
        tw_save(turn, at, cycle);
        tw_hart_use(turn->hart, reg, use);
    }
}

/* Follows a call of the environment, before which the hart was saved. */
TW_STEP_PART uint64_t tw_end_slow_step(tw_turn *turn, const tw_instruction *at, tw_step_result result) {
    const tw_hart *hart = turn->hart;
    if (result == TW_STEP_DONE && !hart->sim->stopped) {
        return hart->state.cycle;
    }
    if (result != TW_STEP_LEAVES) {
        return tw_stop_at(turn, at, hart->state.cycle, result == TW_STEP_EARLY ? TW_STOPPED_EARLY : TW_STOPPED_HALTED);
    }
    turn->skipped += (uintptr_t)(at + 1);
    turn->stop = TW_STOPPED_EARLY;
    return TW_NO_CYCLE;
}

static inline uint32_t tw_divide_cycles(uint32_t dividend, uint32_t divisor, bool is_signed) {
    const uint32_t magnitude = is_signed && (int32_t)dividend < 0 ? -dividend : dividend;
    const uint32_t length = 32 - tw_unary_result(TW_CLZ, magnitude);
    return divisor <= 1 ? TW_COST_DIVIDE_TRIVIAL
                        : tw_min(tw_max(length + 4, TW_COST_DIVIDE_LEAST), TW_COST_DIVIDE_MOST);
}

/* An immediate form has x0 for rs2. */
#define TW_OPERATION(name, second, result, next_cycle)                                                          \
    TW_STEP(name) {                                                                                             \
        const uint32_t a = hart->x[at->rs1];                                                                    \
        const uint32_t b = second;                                                                              \
        cycle = tw_await_registers(hart, cycle, at->rs1, at->rs2);                                              \
        tw_set_result(hart, at, result,                                                                         \
                      tw_tag_of_result(TW_OP_##name, hart->tags[at->rs1], hart->tags[at->rs2], a, b), checked); \
        return next_cycle;                                                                                      \
    }
#define TW_ARITHMETIC_STEPS(name, result) \
    TW_OPERATION(name, hart->x[at->rs2], result, cycle + 1) TW_OPERATION(name##_I, at->imm, result, cycle + 1)
#define TW_MULTIPLY_STEP(name, result) \
    TW_OPERATION(name, hart->x[at->rs2], result, tw_deliver_in(hart, at, cycle, TW_COST_MULTIPLY))
#define TW_DIVIDE_STEP(name, result, by_zero, is_signed) \
    TW_OPERATION(name, hart->x[at->rs2], b ? (result) : (by_zero), cycle + tw_divide_cycles(a, b, is_signed))
TW_ARITHMETIC(TW_ARITHMETIC_STEPS)
TW_MULTIPLIES(TW_MULTIPLY_STEP)
TW_DIVIDES(TW_DIVIDE_STEP)

TW_STEP_PART bool tw_is_inside(tw_window window, uint32_t address, uint32_t bytes) {
    return address - window.first < window.bytes && address % bytes == 0;
}

TW_STEP_PART bool tw_is_in_streak(const tw_turn *turn, const tw_instruction *at, uint32_t address, uint32_t bytes) {
    tw_hart *hart = turn->hart;
    return tw_continue_streak(&hart->streaks, &hart->state, tw_pc_of(turn, at), address, bytes,
                              hart->tags[at->rs1].origin);
}

/* The next translation suits the instruction to it. */
TW_STEP_PART void tw_note_way(const tw_turn *turn, const tw_instruction *at, tw_way way, uint32_t address) {
    if (__builtin_expect(!(at->ways & way), 0)) {
        turn->first[at - turn->first].ways |= way;
        turn->first[at - turn->first].address = address;
        ++turn->hart->code->translations->ways;
    }
}

/* Leaves the value in rd, zero-extended. */
TW_STEP_PART uint64_t tw_load(tw_turn *turn, tw_hart *hart, const tw_instruction *at, uint64_t cycle, uint32_t bytes,
                              bool checked) {
    const uint32_t address = hart->x[at->rs1] + at->imm;
    uint32_t value = 0;
    cycle = tw_await_registers(hart, cycle, at->rs1, at->rs1);
    tw_use_register(turn, at, cycle, at->rs1, TW_USE_AS_ADDRESS, checked);
    if (tw_is_inside(hart->ram.window, address, bytes)) {
        const uint32_t offset = address - hart->ram.window.first;
        memcpy(&value, hart->ram.bytes + offset, bytes);
        tw_set_result(hart, at, value, checked ? hart->ram.tags[offset / 4] : (tw_tag){0}, checked);
        return tw_deliver_in(hart, at, cycle, TW_COST_PRIVATE_LOAD);
    }
    if (tw_is_inside(turn->windows.l1_loads, address, bytes) && !(at->flags & TW_ACCESS_POLLS) &&
        (!checked || tw_is_in_streak(turn, at, address, bytes))) {
        tw_note_way(turn, at, TW_BY_WINDOW, address);
        memcpy(&value, turn->windows.l1 + address, bytes);
        tw_set_result(hart, at, value, (tw_tag){0}, checked);
        return tw_deliver_in(hart, at, tw_time_l1_load(hart, cycle), TW_COST_L1_LOAD);
    }
    tw_note_way(turn, at, TW_BY_ENVIRONMENT, address);
    tw_save(turn, at, cycle);
    return tw_end_slow_step(turn, at, hart->env->load(hart, at, bytes, &turn->windows));
}

TW_STEP_PART uint64_t tw_store(tw_turn *turn, tw_hart *hart, const tw_instruction *at, uint64_t cycle, uint32_t bytes,
                               bool checked) {
    const uint32_t address = hart->x[at->rs1] + at->imm;
    const uint32_t value = hart->x[at->rs2];
    const bool is_tainted = checked && hart->tags[at->rs2].taint;
    cycle = tw_await_registers(hart, cycle, at->rs1, at->rs2);
    tw_use_register(turn, at, cycle, at->rs1, TW_USE_AS_ADDRESS, checked);
    if (tw_is_inside(turn->windows.private_stores, address, bytes)) {
        const uint32_t offset = address - hart->ram.window.first;
        memcpy(hart->ram.bytes + offset, &value, bytes);
        if (is_tainted) {
            tw_save(turn, at, cycle);
        }
        if (checked) {
            tw_tag_private_store(hart, offset, bytes, at->rs2);
        }
        return cycle + 1;
    }
    if (tw_is_inside(turn->windows.l1_stores, address, bytes) && !is_tainted &&
        (!checked || tw_is_in_streak(turn, at, address, bytes))) {
        tw_note_way(turn, at, TW_BY_WINDOW, address);
        memcpy(turn->windows.l1 + address, &value, bytes);
        return tw_time_l1_store(hart, cycle, address) + 1;
    }
    tw_note_way(turn, at, TW_BY_ENVIRONMENT, address);
    tw_save(turn, at, cycle);
    return tw_end_slow_step(turn, at, hart->env->store(hart, at, bytes, &turn->windows));
}

#define TW_LOAD_STEP(name, type)                                        \
    TW_STEP(name) {                                                     \
        cycle = tw_load(turn, hart, at, cycle, sizeof(type), checked);  \
        if (cycle != TW_NO_CYCLE) {                                     \
            hart->x[at->rd] = (uint32_t)(int32_t)(type)hart->x[at->rd]; \
        }                                                               \
        return cycle;                                                   \
    }
#define TW_STORE_STEP(name, type) \
    TW_STEP(name) { return tw_store(turn, hart, at, cycle, sizeof(type), checked); }
TW_LOADS(TW_LOAD_STEP)
TW_STORES(TW_STORE_STEP)

/* It only links. */
TW_STEP(JAL) {
    tw_processor_state *state = &hart->state;
    if (state->depth < TW_MAX_CALL_DEPTH) {
        state->callers[state->depth] = tw_pc_of(turn, at);
    }
    ++state->depth;
    tw_set_result(hart, at, tw_pc_of(turn, at + 1), (tw_tag){0}, checked);
    return cycle + 1;
}

TW_STEP(JALR) {
    const uint32_t target = (hart->x[at->rs1] + at->imm) & ~1U;
    cycle = tw_await_registers(hart, cycle, at->rs1, at->rs1);
    tw_use_register(turn, at, cycle, at->rs1, TW_USE_IN_BRANCH, checked);
    const tw_code *next = hart->code;
    if (target % 4 != 0 || (target - next->base) / 4 >= next->count ||
        tw_instruction_at(next, target)->opcode == TW_OP_UNDECODED) {
        tw_save(turn, at, cycle);
        next = hart->env->fetch(hart, target);
    }
    if (!next) {
        return tw_stop_at(turn, at, cycle, TW_STOPPED_HALTED);
    }
    if (at->rd != TW_NO_REGISTER) {
        tw_step_JAL(turn, hart, at, cycle, checked);
    } else if (at->rs1 == TW_RA && hart->state.depth) {
        --hart->state.depth;
    }
    hart->code = next;
    turn->first = next->instructions;
    tw_count_jump(turn, at, tw_instruction_at(next, target));
    return tw_pause_at(turn, tw_instruction_at(next, target), cycle + 1);
}

TW_STEP(STAY) { return tw_stop_at(turn, at, tw_max64(cycle, hart->sim->cycle_limit) + 1, TW_STOPPED_IN_TIME); }

TW_STEP_PART uint64_t tw_set_sp(tw_turn *turn, const tw_instruction *at, uint64_t cycle, uint32_t sp) {
    if (sp < turn->hart->ram.stack_floor) {
        tw_hart_overflow_stack(turn->hart, sp);
        return tw_stop_at(turn, at, cycle, TW_STOPPED_HALTED);
    }
    turn->hart->x[TW_SP] = sp;
    return cycle + 1;
}

TW_STEP(MOVE_SP) { return tw_set_sp(turn, at, cycle, hart->x[at->rs1] + hart->x[at->rs2] + at->imm); }
TW_STEP(LOWER_SP) { return tw_set_sp(turn, at, cycle, hart->x[at->rs1] - hart->x[at->rs2]); }

TW_STEP(ATOMIC) {
    cycle = tw_await_registers(hart, cycle, at->rs1, at->rs2);
    tw_use_register(turn, at, cycle, at->rs1, TW_USE_AS_ADDRESS, checked);
    tw_save(turn, at, cycle);
    const tw_step_result result = hart->env->atomic(hart, at);
    tw_windows *windows = &turn->windows;
    windows->l1_loads.bytes = windows->l1_stores.bytes = windows->private_stores.bytes = 0; /* it may begin a watch */
    return tw_end_slow_step(turn, at, result);
}

TW_STEP(FENCE) { return cycle + TW_COST_FENCE; }

TW_STEP(CYCLES) {
    tw_set_result(hart, at, (uint32_t)(cycle >> at->imm), (tw_tag){0}, checked);
    return cycle + 1;
}

TW_STEP(HINT) {
    if (checked) {
        tw_save(turn, at, cycle);
        hart->tags[at->rd].origin = hart->env->hint(hart, at);
    }
    return cycle;
}

/* The caller skips its second word. */
TW_STEP(ECALL) {
    tw_save(turn, at, cycle);
    hart->sim->outcome.instructions += (turn->skipped + (uintptr_t)(at + 1)) / sizeof *at;
    if (!hart->env->ecalls[at->imm](hart)) {
        turn->skipped = 0;
        turn->stop = TW_STOPPED_HALTED;
        return TW_NO_CYCLE;
    }
    turn->skipped = -(uintptr_t)(at + 2);
    tw_close_windows(turn);
    return hart->state.cycle;
}

/* It takes all the coprocessor instructions that follow too, and leaves `state.pc` at the last. */
TW_STEP(COPROCESSOR) {
    turn->windows.l1_loads.bytes = turn->windows.l1_stores.bytes = 0; /* it may queue work on L1 */
    for (; at->opcode == TW_OP_COPROCESSOR; at = tw_instruction_at(hart->code, hart->state.pc) + 1) {
        tw_save(turn, at, cycle);
        cycle = tw_end_slow_step(turn, at, hart->env->coprocessor(hart, at));
        if (cycle == TW_NO_CYCLE) {
            break;
        }
    }
    return cycle;
}

TW_STEP(ADD_BASE) {
    tw_set_result(hart, at, hart->code->base + at->imm, (tw_tag){0}, checked);
    return cycle + 1;
}

TW_STEP(EXTENSION) {
    tw_save(turn, at, cycle);
    return tw_end_slow_step(turn, at, hart->env->extension(hart, at));
}

TW_STEP(ILLEGAL) {
    tw_hart_refuse_word(hart, at->imm);
    return tw_stop_at(turn, at, cycle, TW_STOPPED_HALTED);
}

TW_STEP(UNDECODED) { return tw_step_ILLEGAL(turn, hart, at, cycle, checked); }

/* It only takes its time. */
TW_STEP(JUMP) { return cycle + 1 + at->miss_cycles; }
