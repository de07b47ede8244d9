/* The body of both interpreters. The includer defines INTERPRET, the function's name, and CHECKED.
 *
 * The processor is in order: an instruction starts when its operands are ready and takes one cycle. */
#ifndef __clang__
/* Merging the handlers' tails would add a jump to each instruction. */
#pragma GCC optimize("no-crossjumping", "no-gcse", "no-tree-tail-merge", "no-tree-slp-vectorize")
#endif

#include <string.h>

#include "riscv/hart.h"

static inline uint32_t taint_under_mask(uint32_t taint, uint32_t mask) {
    return taint && tw_unary_result(TW_ORC_B, mask) != UINT32_MAX ? taint | TW_TAINT_IN_PART : taint;
}

/* An address keeps its origin when an offset is added or bits are masked, but not when two addresses meet. */
static inline tw_tag combine(uint32_t opcode, tw_tag a, tw_tag b, uint32_t a_value, uint32_t b_value) {
    if (!(a.origin | a.taint | b.origin | b.taint)) {
        return (tw_tag){0};
    }
    tw_tag tag = {.taint = tw_max(a.taint, b.taint)};
    if (opcode == TW_OP_AND && !(a.taint && b.taint)) {
        tag.taint = taint_under_mask(tag.taint, a.taint ? b_value : a_value);
    }
    if (opcode == TW_OP_ADD || opcode == TW_OP_OR || opcode == TW_OP_AND) {
        tag.origin = a.origin && b.origin ? 0 : a.origin | b.origin;
    } else if (opcode == TW_OP_SUB) {
        tag.origin = !b.origin ? a.origin : a.origin == b.origin ? 0 : TW_MIXED_ORIGIN;
    } else if (opcode == TW_OP_SH1ADD || opcode == TW_OP_SH2ADD || opcode == TW_OP_SH3ADD) {
        tag.origin = a.origin == TW_MIXED_ORIGIN ? 0 : b.origin;
    } else if (opcode == TW_OP_MUL && tw_max(a.origin, b.origin) == TW_MIXED_ORIGIN) {
        tag.origin = TW_MIXED_ORIGIN;
    }
    return tag;
}

static inline tw_tag combine_immediate(uint32_t opcode, tw_tag a, uint32_t imm) {
    const bool shifts_units = (opcode == TW_OP_SLL || opcode == TW_OP_SRL) && imm <= 6;
    const bool keeps =
        opcode == TW_OP_ADD || opcode == TW_OP_OR || (opcode == TW_OP_AND && (int32_t)imm < 0) || shifts_units;
    const uint32_t taint = opcode == TW_OP_AND ? taint_under_mask(a.taint, imm) : a.taint;
    return (tw_tag){.origin = keeps ? a.origin : 0, .taint = taint};
}

static inline uint32_t divide_cycles(uint32_t dividend, uint32_t divisor, bool is_signed) {
    const uint32_t magnitude = is_signed && (int32_t)dividend < 0 ? -dividend : dividend;
    const uint32_t length = 32 - tw_unary_result(TW_CLZ, magnitude);
    return divisor <= 1 ? TW_COST_DIVIDE_TRIVIAL
                        : tw_min(tw_max(length + 4, TW_COST_DIVIDE_LEAST), TW_COST_DIVIDE_MOST);
}

static inline void enter_function(tw_processor_state *state, uint32_t pc) {
    if (state->depth < TW_MAX_CALL_DEPTH) {
        state->callers[state->depth] = pc;
    }
    ++state->depth;
}

static void overflow_stack(const tw_hart *hart, uint32_t sp) {
    const tw_private_ram *ram = &hart->ram;
    const uint32_t top = ram->window.first + ram->window.bytes;
    tw_sim_fault(hart->sim, hart->state.id, TW_FAULT_STACK_OVERFLOW,
                 "the stack needs %u B and static data %u B, but private RAM has %u B for them", top - sp,
                 ram->stack_floor - ram->static_base, top - ram->static_base);
}

static inline bool inside(tw_window window, uint32_t address, uint32_t bytes) {
    return address - window.first < window.bytes && address % bytes == 0;
}

/* clang-format off */
#define PC_OF(instruction) (hart->code->base + 4 * (uint32_t)((instruction) - code))
#define DISPATCH() do { goto *handlers[at->opcode]; } while (0)
#define NEXT() do { ++at; DISPATCH(); } while (0)
#define SAVE() (hart->state.pc = PC_OF(at), hart->state.cycle = cycle, hart->all_ready = all_ready)
#define STOP(reason) do { SAVE(); hart->sim->outcome.instructions += (skipped + (uintptr_t)(at + 1)) / sizeof *at; return reason; } while (0)
#define GO_TO(index) do { skipped += (uintptr_t)(at + 1); at = code + (index); skipped -= (uintptr_t)at; \
    if (cycle >= until) { STOP(TW_STOPPED_IN_TIME); } DISPATCH(); } while (0)
/* The branch keeps the clock off a chain of loads and comparisons. */
#define AWAIT(first, second) do { if (__builtin_expect(cycle < all_ready, 0)) { \
    cycle = tw_max64(cycle, tw_max64(hart->ready[first], hart->ready[second])); } } while (0)
#define DELIVER_IN(cycles) do { hart->ready[at->rd] = cycle + (cycles); all_ready = tw_max64(all_ready, cycle + (cycles)); ++cycle; } while (0)
#define TAG(value) do { if (CHECKED) { hart->tags[at->rd] = (value); } } while (0)
#define USE(reg, how) do { if (CHECKED && hart->tags[reg].taint) { SAVE(); tw_hart_use(hart, reg, how); } } while (0)
#define IN_STREAK(address, bytes) (!CHECKED || tw_continue_streak(streaks, &hart->state, PC_OF(at), address, bytes, hart->tags[at->rs1].origin))
#define OPERANDS() const uint32_t a = hart->x[at->rs1]; const uint32_t b = hart->x[at->rs2]; AWAIT(at->rs1, at->rs2)

#define ARITHMETIC(name, result) \
    name: { \
        OPERANDS(); \
        TAG(combine(TW_OP_##name, hart->tags[at->rs1], hart->tags[at->rs2], a, b)); \
        hart->x[at->rd] = (result); \
        ++cycle; \
        NEXT(); \
    } \
    name##_I: { \
        const uint32_t a = hart->x[at->rs1]; \
        const uint32_t b = at->imm; \
        AWAIT(at->rs1, at->rs1); \
        TAG(combine_immediate(TW_OP_##name, hart->tags[at->rs1], b)); \
        hart->x[at->rd] = (result); \
        ++cycle; \
        NEXT(); \
    }

#define MULTIPLY(name, result) \
    name: { \
        OPERANDS(); \
        TAG(combine(TW_OP_##name, hart->tags[at->rs1], hart->tags[at->rs2], a, b)); \
        hart->x[at->rd] = (result); \
        DELIVER_IN(TW_COST_MULTIPLY); \
        NEXT(); \
    }

#define DIVIDE(name, result, by_zero, is_signed) \
    name: { \
        OPERANDS(); \
        TAG(combine(TW_OP_##name, hart->tags[at->rs1], hart->tags[at->rs2], a, b)); \
        hart->x[at->rd] = b ? (result) : (by_zero); \
        cycle += divide_cycles(a, b, is_signed); \
        NEXT(); \
    }

#define BRANCH(name, taken) \
    name: { \
        OPERANDS(); \
        USE(at->rs1, TW_USE_IN_BRANCH); \
        USE(at->rs2, TW_USE_IN_BRANCH); \
        ++cycle; \
        if (taken) { \
            GO_TO(at->imm); \
        } \
        NEXT(); \
    }

#define SLOWLY(step) do { \
        SAVE(); \
        const tw_step_result result = step; \
        cycle = hart->state.cycle; \
        all_ready = hart->all_ready; \
        if (result != TW_STEP_DONE || hart->sim->stopped) { \
            if (result == TW_STEP_LEAVES) { \
                return TW_STOPPED_EARLY; \
            } \
            STOP(result == TW_STEP_EARLY ? TW_STOPPED_EARLY : TW_STOPPED_HALTED); \
        } \
    } while (0)

#define LOAD(name, type) \
    name: { \
        const uint32_t address = hart->x[at->rs1] + at->imm; \
        type value = 0; \
        AWAIT(at->rs1, at->rs1); \
        USE(at->rs1, TW_USE_AS_ADDRESS); \
        if (inside(private_loads, address, sizeof value)) { \
            memcpy(&value, ram + (address - private_loads.first), sizeof value); \
            TAG(hart->ram.tags[(address - private_loads.first) / 4]); \
            DELIVER_IN(TW_COST_PRIVATE_LOAD); \
        } else if (inside(windows.l1_loads, address, sizeof value) && !(at->flags & TW_ACCESS_POLLS) && \
                   IN_STREAK(address, sizeof value)) { \
            memcpy(&value, windows.l1 + address, sizeof value); \
            TAG((tw_tag){0}); \
            cycle = tw_time_l1_load(hart, cycle); \
            DELIVER_IN(TW_COST_L1_LOAD); \
        } else { \
            SLOWLY(hart->env->load(hart, at, sizeof value, &windows)); \
            value = (type)hart->x[at->rd]; \
        } \
        hart->x[at->rd] = (uint32_t)(int32_t)value; \
        NEXT(); \
    }

#define STORE(name, type) \
    name: { \
        OPERANDS(); \
        const uint32_t address = a + at->imm; \
        const type value = (type)b; \
        USE(at->rs1, TW_USE_AS_ADDRESS); \
        if (inside(windows.private_stores, address, sizeof value)) { \
            memcpy(ram + (address - private_loads.first), &value, sizeof value); \
            if (CHECKED && hart->tags[at->rs2].taint) { \
                SAVE(); \
            } \
            if (CHECKED) { \
                tw_tag_private_store(hart, address - private_loads.first, sizeof value, at->rs2); \
            } \
            ++cycle; \
        } else if (inside(windows.l1_stores, address, sizeof value) && !(CHECKED && hart->tags[at->rs2].taint) && \
                   IN_STREAK(address, sizeof value)) { \
            memcpy(windows.l1 + address, &value, sizeof value); \
            cycle = tw_time_l1_store(hart, cycle, address) + 1; \
        } else { \
            SLOWLY(hart->env->store(hart, at, sizeof value, &windows)); \
        } \
        NEXT(); \
    }

#define HANDLER(name, ...) &&name,
#define PLAIN_HANDLER(name) &&name, /* NOLINT(bugprone-macro-parentheses): a label takes none */
#define HANDLER_PAIR(name, ...) &&name, &&name##_I,

/* NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): one label for each opcode */
tw_stop INTERPRET(tw_hart *hart, uint64_t until) {
    static const void *const handlers[] = {
        TW_OTHER_OPCODES(PLAIN_HANDLER) TW_ARITHMETIC(HANDLER_PAIR) TW_MULTIPLIES(HANDLER) TW_DIVIDES(HANDLER)
        TW_BRANCHES(HANDLER) TW_LOADS(HANDLER) TW_STORES(HANDLER)};
    const tw_instruction *code = hart->code->instructions;
    const tw_instruction *at = tw_instruction_at(hart->code, hart->state.pc);
    uint8_t *const ram = hart->ram.bytes;
    const tw_window private_loads = hart->ram.window;
    /* Most turns never touch L1, so its windows start closed. */
    tw_windows windows = {.private_stores = tw_private_stores(hart)};
    uint64_t cycle = hart->state.cycle;
    uint64_t all_ready = hart->all_ready;
    uintptr_t skipped = -(uintptr_t)at; /* plus `at`, it measures what has run, so only jumps need count */
    tw_streaks *const streaks = CHECKED ? hart->sim->watcher->streaks : NULL;
    uint32_t new_sp = 0;
    DISPATCH();

    TW_ARITHMETIC(ARITHMETIC)
    TW_MULTIPLIES(MULTIPLY)
    TW_DIVIDES(DIVIDE)
    TW_BRANCHES(BRANCH)
    TW_LOADS(LOAD)
    TW_STORES(STORE)
    /* clang-format on */

JUMP:
    cycle += 1 + at->miss_cycles;
    GO_TO(at->imm);
STAY:
    cycle = tw_max64(cycle, hart->sim->cycle_limit) + 1;
    STOP(TW_STOPPED_IN_TIME);
JAL:
    enter_function(&hart->state, PC_OF(at));
    hart->x[at->rd] = PC_OF(at + 1);
    TAG((tw_tag){0});
    ++cycle;
    GO_TO(at->imm);
JALR : {
    const uint32_t target = (hart->x[at->rs1] + at->imm) & ~1U;
    AWAIT(at->rs1, at->rs1);
    USE(at->rs1, TW_USE_IN_BRANCH);
    const tw_code *next = hart->code;
    if (target % 4 != 0 || (target - next->base) / 4 >= next->count ||
        tw_instruction_at(next, target)->opcode == TW_OP_UNDECODED) {
        SAVE();
        next = hart->env->fetch(hart, target);
    }
    if (!next) {
        STOP(TW_STOPPED_HALTED);
    }
    if (at->rd != TW_NO_REGISTER) {
        enter_function(&hart->state, PC_OF(at));
    } else if (at->rs1 == TW_RA && hart->state.depth) {
        --hart->state.depth;
    }
    hart->x[at->rd] = PC_OF(at + 1);
    TAG((tw_tag){0});
    ++cycle;
    hart->code = next;
    code = next->instructions;
    GO_TO((target - next->base) / 4);
}
MOVE_SP:
    new_sp = hart->x[at->rs1] + hart->x[at->rs2] + at->imm;
    goto set_sp;
LOWER_SP:
    new_sp = hart->x[at->rs1] - hart->x[at->rs2];
set_sp:
    if (new_sp < hart->ram.stack_floor) {
        overflow_stack(hart, new_sp);
        STOP(TW_STOPPED_HALTED);
    }
    hart->x[TW_SP] = new_sp;
    ++cycle;
    NEXT();
ATOMIC:
    AWAIT(at->rs1, at->rs2);
    USE(at->rs1, TW_USE_AS_ADDRESS);
    SLOWLY(hart->env->atomic(hart, at));
    windows.l1_loads.bytes = windows.l1_stores.bytes = windows.private_stores.bytes = 0; /* it may begin a watch */
    NEXT();
FENCE:
    cycle += TW_COST_FENCE;
    NEXT();
CYCLES:
    hart->x[at->rd] = (uint32_t)(cycle++ >> at->imm);
    TAG((tw_tag){0});
    NEXT();
HINT:
    if (CHECKED) {
        SAVE();
        hart->tags[at->rd].origin = hart->env->hint(hart, at);
    }
    NEXT();
ECALL:
    SAVE();
    if (!hart->env->ecall(hart, at->imm)) {
        cycle = hart->state.cycle;
        STOP(hart->sim->stopped ? TW_STOPPED_HALTED : TW_STOPPED_AT_ECALL);
    }
    cycle = hart->state.cycle;
    at += 2;
    skipped -= sizeof *at;
    DISPATCH();
COPROCESSOR:
    SLOWLY(hart->env->coprocessor(hart, at));
    at = tw_instruction_at(hart->code, hart->state.pc);
    windows.l1_loads.bytes = windows.l1_stores.bytes = 0; /* it may have queued work on L1 */
    NEXT();
ADD_BASE:
    hart->x[at->rd] = hart->code->base + at->imm;
    TAG((tw_tag){0});
    ++cycle;
    NEXT();
EXTENSION:
    SLOWLY(hart->env->extension(hart, at));
    NEXT();
UNDECODED:
ILLEGAL:
    tw_hart_refuse_word(hart, at->imm);
    STOP(TW_STOPPED_HALTED);
}
