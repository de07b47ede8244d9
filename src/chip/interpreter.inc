/* The body of both interpreters. The includer defines INTERPRET, the function's name, and CHECKED.
 *
 * The processor is in order: an instruction starts when its operands are ready and takes one cycle. */
#ifndef __clang__
/* Merging the handlers' tails would add a jump to each instruction. */
#pragma GCC optimize("no-crossjumping", "no-gcse", "no-tree-tail-merge", "no-tree-slp-vectorize")
#endif

#include <string.h>

#include "chip/access.h"
#include "chip/calls.h"
#include "chip/interpreter.h"

static inline uint32_t taint_under_mask(uint32_t taint, uint32_t mask) {
    return taint && tw_unary_result(TW_ORC_B, mask) != UINT32_MAX ? taint | TW_TAINT_IN_PART : taint;
}

/* An address keeps its origin when an offset is added or bits are masked, but not when two addresses meet. */
static inline tw_tag combine(uint32_t opcode, tw_tag a, tw_tag b, uint32_t a_value, uint32_t b_value) {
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
    const bool keeps = opcode == TW_OP_ADD || opcode == TW_OP_OR || (opcode == TW_OP_AND && (int32_t)imm < 0) || shifts_units;
    const uint32_t taint = opcode == TW_OP_AND ? taint_under_mask(a.taint, imm) : a.taint;
    return (tw_tag){.origin = keeps ? a.origin : 0, .taint = taint};
}

static inline uint32_t divide_cycles(uint32_t dividend, uint32_t divisor, bool is_signed) {
    const uint32_t magnitude = is_signed && (int32_t)dividend < 0 ? -dividend : dividend;
    const uint32_t length = 32 - tw_unary_result(TW_CLZ, magnitude);
    return divisor <= 1 ? TW_COST_DIVIDE_TRIVIAL : tw_min(tw_max(length + 4, TW_COST_DIVIDE_LEAST), TW_COST_DIVIDE_MOST);
}

static inline void enter_function(tw_processor_state *seen, uint32_t pc) {
    if (seen->depth < TW_MAX_CALL_DEPTH) {
        seen->callers[seen->depth] = pc;
    }
    ++seen->depth;
}

static inline bool inside(tw_window window, uint32_t address, uint32_t bytes) {
    return address - window.first < window.bytes && address % bytes == 0;
}

static inline uint32_t pc_of(const tw_instruction *code, const tw_instruction *at) {
    return TW_CODE_BASE + 4 * (uint32_t)(at - code);
}

/* clang-format off */
#define DISPATCH() do { goto *handlers[at->opcode]; } while (0)
#define NEXT() do { ++at; DISPATCH(); } while (0)
#define SAVE() (p->seen.pc = pc_of(code, at), p->seen.cycle = cycle, p->all_ready = all_ready)
#define STOP(reason) do { SAVE(); chip->outcome.instructions += (skipped + (uintptr_t)(at + 1)) / sizeof *at; return reason; } while (0)
#define GO_TO(index) do { skipped += (uintptr_t)(at + 1); at = code + (index); skipped -= (uintptr_t)at; \
    if (cycle >= until) { STOP(TW_STOPPED_IN_TIME); } DISPATCH(); } while (0)
/* The branch keeps the clock off a chain of loads and comparisons. */
#define AWAIT(first, second) do { if (__builtin_expect(cycle < all_ready, 0)) { \
    cycle = tw_max64(cycle, tw_max64(p->ready[first], p->ready[second])); } } while (0)
#define DELIVER_IN(cycles) do { p->ready[at->rd] = cycle + (cycles); all_ready = tw_max64(all_ready, cycle + (cycles)); ++cycle; } while (0)
#define TAG(value) do { if (CHECKED) { p->tags[at->rd] = (value); } } while (0)
#define USE(reg, how) do { if (CHECKED && p->tags[reg].taint) { \
    SAVE(); chip->watcher->memory->use(chip->watcher, &p->seen, p->tags[reg].taint, how); } } while (0)
#define OPERANDS() const uint32_t a = p->x[at->rs1]; const uint32_t b = p->x[at->rs2]; AWAIT(at->rs1, at->rs2)

#define ARITHMETIC(name, result) \
    name: { \
        OPERANDS(); \
        TAG(combine(TW_OP_##name, p->tags[at->rs1], p->tags[at->rs2], a, b)); \
        p->x[at->rd] = (result); \
        ++cycle; \
        NEXT(); \
    } \
    name##_I: { \
        const uint32_t a = p->x[at->rs1]; \
        const uint32_t b = at->imm; \
        AWAIT(at->rs1, at->rs1); \
        TAG(combine_immediate(TW_OP_##name, p->tags[at->rs1], b)); \
        p->x[at->rd] = (result); \
        ++cycle; \
        NEXT(); \
    }

#define MULTIPLY(name, result) \
    name: { \
        OPERANDS(); \
        TAG(combine(TW_OP_##name, p->tags[at->rs1], p->tags[at->rs2], a, b)); \
        p->x[at->rd] = (result); \
        DELIVER_IN(TW_COST_MULTIPLY); \
        NEXT(); \
    }

#define DIVIDE(name, result, by_zero, is_signed) \
    name: { \
        OPERANDS(); \
        TAG(combine(TW_OP_##name, p->tags[at->rs1], p->tags[at->rs2], a, b)); \
        p->x[at->rd] = b ? (result) : (by_zero); \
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

#define SLOWLY(access, bytes) do { \
        SAVE(); \
        const tw_access_result result = access(chip, p, at, bytes); \
        cycle = p->seen.cycle; \
        all_ready = p->all_ready; \
        if (result != TW_ACCESS_DONE || chip->stopped) { \
            STOP(result == TW_ACCESS_EARLY ? TW_STOPPED_EARLY : TW_STOPPED_HALTED); \
        } \
        windows = tw_windows_of(chip, p); \
    } while (0)

#define LOAD(name, type) \
    name: { \
        const uint32_t address = p->x[at->rs1] + at->imm; \
        type value = 0; \
        AWAIT(at->rs1, at->rs1); \
        USE(at->rs1, TW_USE_AS_ADDRESS); \
        if (inside(private_loads, address, sizeof value)) { \
            memcpy(&value, p->private_ram + (address - TW_PRIVATE_BASE), sizeof value); \
            TAG(p->private_tags[(address - TW_PRIVATE_BASE) / 4]); \
            DELIVER_IN(TW_COST_PRIVATE_LOAD); \
        } else if (inside(windows.l1_loads, address, sizeof value) && !(at->flags & TW_ACCESS_POLLS)) { \
            memcpy(&value, windows.l1 + address, sizeof value); \
            cycle = tw_time_l1_load(p, cycle); \
            DELIVER_IN(TW_COST_L1_LOAD); \
        } else { \
            SLOWLY(tw_slow_load, sizeof value); \
            value = (type)p->x[at->rd]; \
        } \
        p->x[at->rd] = (uint32_t)(int32_t)value; \
        NEXT(); \
    }

#define STORE(name, type) \
    name: { \
        OPERANDS(); \
        const uint32_t address = a + at->imm; \
        const type value = (type)b; \
        USE(at->rs1, TW_USE_AS_ADDRESS); \
        if (inside(windows.private_stores, address, sizeof value)) { \
            memcpy(p->private_ram + (address - TW_PRIVATE_BASE), &value, sizeof value); \
            if (CHECKED) { \
                SAVE(); \
                tw_tag_private_store(chip, p, address - TW_PRIVATE_BASE, sizeof value, p->tags[at->rs2]); \
            } \
            ++cycle; \
        } else if (inside(windows.l1_stores, address, sizeof value)) { \
            memcpy(windows.l1 + address, &value, sizeof value); \
            cycle = tw_time_l1_store(p, cycle, address) + 1; \
        } else { \
            SLOWLY(tw_slow_store, sizeof value); \
        } \
        NEXT(); \
    }

#define HANDLER(name, ...) &&name,
#define PLAIN_HANDLER(name) &&name, /* NOLINT(bugprone-macro-parentheses): a label takes none */
#define HANDLER_PAIR(name, ...) &&name, &&name##_I,

/* NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): one label for each opcode */
tw_stop INTERPRET(tw_chip *chip, tw_processor *p, uint64_t until) {
    static const void *const handlers[] = {
        TW_OTHER_OPCODES(PLAIN_HANDLER) TW_ARITHMETIC(HANDLER_PAIR) TW_MULTIPLIES(HANDLER) TW_DIVIDES(HANDLER)
        TW_BRANCHES(HANDLER) TW_LOADS(HANDLER) TW_STORES(HANDLER)};
    const tw_instruction *const code = p->code;
    const tw_instruction *at = code + (p->seen.pc - TW_CODE_BASE) / 4;
    const tw_window private_loads = {TW_PRIVATE_BASE, p->private_bytes};
    tw_windows windows = {.private_stores = {TW_PRIVATE_BASE, p->is_watched ? 0 : p->private_bytes}};
    uint64_t cycle = p->seen.cycle;
    uint64_t all_ready = p->all_ready;
    uintptr_t skipped = -(uintptr_t)at; /* plus `at`, it measures what has run, so only jumps need count */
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
    cycle = tw_max64(cycle, chip->launch.cycle_limit) + 1;
    STOP(TW_STOPPED_IN_TIME);
JAL:
    enter_function(&p->seen, pc_of(code, at));
    p->x[at->rd] = pc_of(code, at + 1);
    TAG((tw_tag){0});
    ++cycle;
    GO_TO(at->imm);
JALR: {
    const uint32_t target = (p->x[at->rs1] + at->imm) & ~1U;
    AWAIT(at->rs1, at->rs1);
    USE(at->rs1, TW_USE_IN_BRANCH);
    if (target % 4 != 0 || (target - TW_CODE_BASE) / 4 >= p->seen.binary->count) {
        tw_raise(chip, p, TW_FAULT_ADDRESS, "a jump to address 0x%X, which is not in the kernel's code", target);
        STOP(TW_STOPPED_HALTED);
    }
    if (at->rd != TW_NO_REGISTER) {
        enter_function(&p->seen, pc_of(code, at));
    } else if (at->rs1 == TW_RA && p->seen.depth) {
        --p->seen.depth;
    }
    p->x[at->rd] = pc_of(code, at + 1);
    TAG((tw_tag){0});
    ++cycle;
    GO_TO((target - TW_CODE_BASE) / 4);
}
MOVE_SP:
    new_sp = p->x[at->rs1] + p->x[at->rs2] + at->imm;
    goto set_sp;
LOWER_SP:
    new_sp = p->x[at->rs1] - p->x[at->rs2];
set_sp:
    if (new_sp < p->stack_floor) {
        tw_raise(chip, p, TW_FAULT_STACK, "the stack needs %u B and static data %u B, but private RAM has %u B",
                 TW_PRIVATE_BASE + p->private_bytes - new_sp, p->stack_floor - TW_DATA_BASE,
                 p->private_bytes - TW_FIRMWARE_BYTES);
        STOP(TW_STOPPED_HALTED);
    }
    p->x[TW_SP] = new_sp;
    ++cycle;
    NEXT();
FENCE:
    cycle += TW_COST_FENCE;
    NEXT();
CYCLES:
    p->x[at->rd] = (uint32_t)(cycle++ >> at->imm);
    TAG((tw_tag){0});
    NEXT();
NOTE:
    if (CHECKED) {
        SAVE();
        p->tags[at->rd].origin =
            chip->watcher->memory->note(chip->watcher, &p->seen, (tw_note)at->imm, p->x[at->rs1], p->x[at->rs2]);
    }
    NEXT();
CALL:
    if (at->imm != TW_CALL_LANES || p->last_call != TW_CALL_LANES) {
        p->call = (tw_call)at->imm;
        STOP(TW_STOPPED_AT_CALL);
    }
    SAVE();
    if (!tw_run_lanes(chip, p)) {
        STOP(TW_STOPPED_HALTED);
    }
    cycle = p->seen.cycle;
    at += 2;
    skipped -= sizeof *at;
    DISPATCH();
ILLEGAL: {
    uint32_t word = 0;
    if (at < code + p->seen.binary->count) {
        memcpy(&word, p->seen.binary->image.code + 4 * (at - code), sizeof word);
    }
    tw_raise(chip, p, TW_FAULT_ILLEGAL_INSTRUCTION, "%s 0x%08X",
             word == 0x00100073 ? "a trap, which the compiler also puts where behaviour is undefined: instruction"
                                : "an instruction that is illegal or not modelled:",
             word);
    STOP(TW_STOPPED_HALTED);
}
}
