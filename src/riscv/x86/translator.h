/* What the parts of the translator share.
 *
 * Translated code does the usual case of the usual instructions itself, and calls the interpreter's step for all else.
 * Outside the steady loops of loops.c the hart's registers are always up to date in memory, so it can stop or be
 * entered anywhere. With checks it runs only while no register is tainted, and so moves only origins.
 *
 * Two things make its clock cheap. It adds up the cycles of a run of instructions before it adds them to CLOCK, and it
 * asks whether a register is ready only at the first read that can follow a load or a multiply. */
#pragma once

#include "riscv/turn.h"
#include "riscv/x86/assembler.h"

/* Calls keep these. The first three point into the hart, so that most displacements fit a byte. */
#define VALUES RBX
#define READY RBP
#define TAGS R15
#define CLOCK R12 /* signed, since it lags */
#define TURN R14
#define SPARE R13 /* free for any use, as RAX, RCX and RDX are */

enum {
    VALUES_OFFSET = offsetof(tw_hart, x[1]),
    READY_OFFSET = offsetof(tw_hart, ready[16]),
    TAGS_OFFSET = offsetof(tw_hart, tags[16])
};

#define OF_HART(member) at_offset(VALUES, (int32_t)offsetof(tw_hart, member) - VALUES_OFFSET)
#define OF_TURN(member) at_offset(TURN, offsetof(tw_turn, member))

typedef struct {
    x86_code hot, cold, shared; /* the second takes what is rarely run, and the third what is called */
    const uint8_t *leave, *pause, *follow_latch, *steps[TW_OP_SW + 1];
    const tw_hart_env *env;
    bool checked, is_steady;
    uint8_t copies[TW_REGISTER_SLOTS]; /* the x86_register that holds each, or NO_COPY */
    const tw_instruction *at;
    uint32_t index;
    uint32_t l1_loads;                     /* before it in a steady loop */
    uint32_t lag, unawaited;               /* as in tw_entry */
    uint32_t time, due[TW_REGISTER_SLOTS]; /* a guess at the cycle, and at those in which registers are ready */
} translator;

/* Compilers keep most values in a0 to a5, so these have copies. */
static const x86_register usual_copies[] = {R8, R9, R10, R11, RSI, RDI};
#define NO_COPY RAX

static inline x86_operand home_of(uint32_t reg) { return at_offset(VALUES, 4 * ((int32_t)reg - 1)); }
static inline x86_operand ready_of(uint32_t reg) { return at_offset(READY, 8 * ((int32_t)reg - 16)); }
static inline x86_operand origin_of(uint32_t reg) { return at_offset(TAGS, 8 * ((int32_t)reg - 16)); }

static inline x86_operand value_of(const translator *t, uint32_t reg) {
    return t->copies[reg] == NO_COPY ? home_of(reg) : in(t->copies[reg]);
}

static inline void load_copies(const translator *t, x86_code *code) {
    for (uint32_t reg = 0; reg < TW_REGISTER_SLOTS; ++reg) {
        if (t->copies[reg] != NO_COPY) {
            emit(code, MOV, t->copies[reg], home_of(reg));
        }
    }
}

/* Where the instruction's result is to be made, before keep_result. */
static inline x86_register result_of(const translator *t) {
    return t->copies[t->at->rd] == NO_COPY ? RAX : t->copies[t->at->rd];
}

static inline void keep_result(const translator *t, x86_code *code, x86_register made) {
    if (made != result_of(t) && t->copies[t->at->rd] != NO_COPY) {
        emit(code, MOV, result_of(t), in(made));
    }
    if (!t->is_steady) {
        emit(code, MOV_TO, made, home_of(t->at->rd));
    }
}

static inline void pass(translator *t, uint32_t cycles) {
    t->lag += cycles;
    t->time += cycles;
}

static inline void catch_up(translator *t) {
    if (t->lag) {
        emit_with_constant(&t->hot, ADD | WIDE, in(CLOCK), (int32_t)t->lag);
    }
    t->lag = 0;
}

static inline void raise_to(x86_code *code, x86_register time, x86_operand least) {
    emit(code, CMP | WIDE, time, least);
    emit(code, (CMOV + BELOW) | WIDE, time, least);
}

/* Makes the instruction start no sooner than the cycle in `earliest`. The code takes that to be `stall` cycles from
 * now, or to be past if that is 0, and only checks so. That keeps the question off the chain of additions to CLOCK. */
static inline void wait_until(translator *t, x86_operand earliest, uint32_t stall) {
    emit(&t->hot, LEA | WIDE, RCX, at_offset(CLOCK, (int32_t)(t->lag + stall)));
    emit(&t->hot, CMP | WIDE, RCX, earliest);
    emit_jump_if(&t->hot, stall ? NOT_EQUAL : BELOW, t->cold.next);
    emit(&t->cold, LEA | WIDE, RCX, at_offset(CLOCK, (int32_t)t->lag));
    raise_to(&t->cold, RCX, earliest);
    pass(t, stall);
    emit(&t->cold, LEA | WIDE, CLOCK, at_offset(RCX, -(int32_t)t->lag));
    emit_jump(&t->cold, t->hot.next);
}

static inline void await_operands(translator *t) {
    for (uint32_t left = t->unawaited & (1U << t->at->rs1 | 1U << t->at->rs2); left; left &= left - 1) {
        const uint32_t reg = __builtin_ctz(left);
        wait_until(t, ready_of(reg), tw_max(t->due[reg], t->time) - t->time);
    }
}

/* The result is ready so many cycles after the instruction starts. */
static inline void deliver_in(translator *t, uint32_t latency) {
    x86_code *code = &t->hot;
    t->due[t->at->rd] = t->time + latency;
    emit(code, LEA | WIDE, RCX, at_offset(CLOCK, (int32_t)(t->lag + latency)));
    emit(code, MOV_TO | WIDE, RCX, ready_of(t->at->rd));
    emit(code, CMP | WIDE, RCX, OF_HART(all_ready));
    emit_jump_if(code, BELOW, t->leave);
    uint8_t *end_of_jump = code->next;
    emit(code, MOV_TO | WIDE, RCX, OF_HART(all_ready));
    redirect(end_of_jump, code->next);
}

/* Gives the routine that calls a step, for the instruction that lies RAX bytes into the code and the cycle in RDX. It
 * leaves the step's result in CLOCK, and its sign in the flags. */
static inline const uint8_t *add_caller(translator *t, tw_step *step) {
    x86_code *code = &t->shared;
    const uint8_t *routine = code->next;
    emit_push(code, RAX); /* aligns the stack */
    emit(code, MOV | WIDE, RDI, in(TURN));
    emit(code, MOV | WIDE, RSI, OF_TURN(first));
    emit(code, ADD | WIDE, RSI, in(RAX));
    emit_call(code, (uintptr_t)step);
    emit_pop(code, RCX);
    load_copies(t, code);
    emit(code, MOV | WIDE, CLOCK, in(RAX));
    emit(code, TEST | WIDE, RAX, in(RAX));
    emit_return(code);
    return routine;
}

static inline void call_step(const translator *t, x86_code *code, const uint8_t *caller, uint32_t index) {
    emit_constant(code, RAX, index * sizeof(tw_instruction));
    emit(code, LEA | WIDE, RDX, at_offset(CLOCK, (int32_t)t->lag));
    emit_near_call(code, caller);
}

/* Goes on unless the step stops the turn, and leaves CLOCK with that lag. */
static inline void pass_through_step(const translator *t, x86_code *code, const uint8_t *caller, uint32_t lag) {
    call_step(t, code, caller, t->index);
    emit_jump_if(code, NEGATIVE, t->leave);
    if (lag) {
        emit_with_constant(code, SUB | WIDE, in(CLOCK), (int32_t)lag);
    }
}

/* Has the instruction's own step do all of it. */
static inline void take_step(translator *t, x86_code *code, uint32_t lag) {
    const uint8_t **caller = &t->steps[t->at->opcode];
    *caller = *caller ? *caller : add_caller(t, tw_step_of(t->at->opcode, t->checked));
    pass_through_step(t, code, *caller, lag);
}

/* Adds the unusual case of an instruction of one cycle to the cold code. Returns the end of its jump back. */
static inline uint8_t *step_otherwise(translator *t) {
    take_step(t, &t->cold, t->lag + 1);
    emit_jump(&t->cold, t->leave);
    return t->cold.next;
}

static inline void end_usual_case(translator *t, uint8_t *end_of_jump) {
    redirect(end_of_jump, t->hot.next);
    pass(t, 1);
}

static inline bool has_immediate(const tw_instruction *at) {
    return at->opcode < TW_OP_MUL && (at->opcode - TW_OP_ADD) % 2;
}

/* Sets the flags by the first less the second. It may take RAX. */
static inline void compare_operands(translator *t) {
    const x86_operand first = value_of(t, t->at->rs1);
    const x86_operand second = value_of(t, t->at->rs2);
    if (has_immediate(t->at) || !t->at->rs2) {
        emit_with_constant(&t->hot, CMP, first, has_immediate(t->at) ? (int32_t)t->at->imm : 0);
    } else if (!second.is_memory) {
        emit(&t->hot, CMP_TO, second.base, first);
    } else if (!first.is_memory) {
        emit(&t->hot, CMP, first.base, second);
    } else {
        emit(&t->hot, MOV, RAX, first);
        emit(&t->hot, CMP, RAX, second);
    }
}

/* Gives the condition under which the branch is taken. */
static inline x86_condition compare_for_branch(translator *t) {
    static const x86_condition conditions[] = {EQUAL, NOT_EQUAL, LESS, NOT_LESS, BELOW, NOT_BELOW};
    compare_operands(t);
    return conditions[t->at->opcode - TW_OP_BEQ];
}

static inline bool is_multiply(uint32_t opcode) { return opcode >= TW_OP_MUL && opcode <= TW_OP_MULHU; }
static inline bool is_l1_load(const tw_instruction *at) { return tw_is_load(at->opcode) && at->ways & TW_BY_WINDOW; }
static inline bool is_l1_store(const tw_instruction *at) { return tw_is_store(at->opcode) && at->ways & TW_BY_WINDOW; }

/* Of a translated instruction's result, or 0 if that is ready at once. */
static inline uint32_t latency_of(const tw_instruction *at) {
    if (tw_is_load(at->opcode)) {
        return is_l1_load(at) ? TW_COST_L1_LOAD : TW_COST_PRIVATE_LOAD;
    }
    return is_multiply(at->opcode) ? TW_COST_MULTIPLY : 0;
}

bool tw_translates_arithmetic(uint32_t opcode);
void tw_translate_arithmetic(translator *t);
bool tw_translates_access(const tw_instruction *at);
void tw_translate_load(translator *t);
void tw_translate_store(translator *t);
/* False, with nothing done, unless the instruction has been seen to use a latch. */
bool tw_translate_latch(translator *t);

/* The same without their timing. An access jumps, before it has changed anything, if it does not go the usual way. */
void tw_translate_result(translator *t);
void tw_translate_read(translator *t, const uint8_t *otherwise);
void tw_translate_private_write(translator *t, const uint8_t *otherwise);

/* Notes in the turn the streak of a steady loop's load from L1, or jumps if it has none. */
void tw_translate_steady_streak(translator *t, const uint8_t *otherwise);

/* Gives where the branch at `last` is to go in place of its target, or NULL if it ends no steady loop. */
const uint8_t *tw_translate_steady_loop(translator *usual, const tw_code *code, uint32_t last, const tw_entry *entries,
                                        const uint8_t *start);
