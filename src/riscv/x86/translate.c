/* A whole code's translation: its memory, the way in and out, and its control flow. */
#include "riscv/x86/translate.h"

#include <stdlib.h>

#include "base/pages.h"
#include "riscv/x86/translator.h"

enum {
    MOST_BYTES = 768, /* that an instruction takes with its copy in a steady loop, hot and again cold */
    SHARED_BYTES = 64 * (TW_OP_SW + 5),
    MOST_LAG = 40,
    MOST_INSTRUCTIONS = ((1 << 26) - SHARED_BYTES) / MOST_BYTES - 1
};
_Static_assert(MOST_LAG + 2 * TW_COST_L1_LOAD + TW_COST_FENCE < 64, "an entry has room for its lag");

#ifdef __x86_64__
static const bool is_this_computer = true;
#else
static const bool is_this_computer = false;
#endif

#define NO_TARGET UINT32_MAX

/* An instruction's place in the flow of control. */
typedef struct {
    uint32_t target; /* where it may go instead of the next instruction, if that is fixed */
    bool is_target, falls_through;
    uint8_t *end_of_jump; /* to its target, which may not have a place yet */
} site;

static bool jumps(const tw_instruction *at) {
    return tw_is_branch(at->opcode) || at->opcode == TW_OP_JUMP || at->opcode == TW_OP_JAL;
}

static void find_targets(const tw_code *code, site *sites) {
    for (uint32_t i = code->count + 1; i--;) {
        const tw_instruction *at = &code->instructions[i];
        const uint32_t opcode = at->opcode;
        uint32_t target = jumps(at) ? at->imm : opcode == TW_OP_ECALL ? i + 2 : NO_TARGET;
        if (opcode == TW_OP_COPROCESSOR && at[1].opcode == TW_OP_COPROCESSOR) {
            target = sites[i + 1].falls_through ? i + 2 : sites[i + 1].target;
        }
        const bool ends =
            opcode == TW_OP_JALR || opcode == TW_OP_STAY || opcode == TW_OP_ILLEGAL || opcode == TW_OP_UNDECODED;
        sites[i].target = target;
        sites[i].falls_through = target == NO_TARGET ? !ends : tw_is_branch(opcode);
        if (target != NO_TARGET) {
            sites[target].is_target = true;
        }
    }
}

static uint32_t unawaited_after(const tw_instruction *at, uint32_t before) {
    const uint32_t opcode = at->opcode;
    const bool awaits = opcode >= TW_OP_ADD;
    const bool is_late =
        tw_is_load(opcode) || is_multiply(opcode) || opcode == TW_OP_ATOMIC || opcode == TW_OP_EXTENSION;
    const uint32_t awaited = awaits ? 1U << at->rs1 | 1U << at->rs2 : 0;
    return (before & ~awaited) | (uint32_t)((uint64_t)is_late << at->rd);
}

static bool is_call(const tw_instruction *at) {
    return at->opcode == TW_OP_JAL || (at->opcode == TW_OP_JALR && at->rd != TW_NO_REGISTER);
}

/* Whoever enters by a computed jump, or begins a turn, looks at the registers themselves. So that a return seldom finds
 * one that is not ready, it is taken to lead back to every call. */
static void find_unawaited(const tw_code *code, tw_entry *entries, const site *sites) {
    uint32_t at_returns = 0;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t i = 0; i < code->count; ++i) {
            const tw_instruction *at = &code->instructions[i];
            const uint32_t target = sites[i].target;
            const uint32_t after = unawaited_after(at, entries[i].unawaited);
            entries[i + 1].unawaited |= sites[i].falls_through ? after : is_call(at) ? at_returns : 0;
            if (target != NO_TARGET) {
                has_grown |= target <= i && (after & ~entries[target].unawaited);
                entries[target].unawaited |= after;
            } else if (at->opcode == TW_OP_JALR) {
                has_grown |= (after & ~at_returns) != 0;
                at_returns |= after;
            }
        }
    }
}

static void emit_way_in_and_out(translator *t) {
    static const x86_register kept[] = {VALUES, READY, TAGS, CLOCK, SPARE, TURN, RAX /* aligns the stack */};
    x86_code *code = &t->shared;
    for (size_t i = 0; i < TW_COUNT_OF(kept); ++i) {
        emit_push(code, kept[i]);
    }
    emit(code, MOV | WIDE, TURN, in(RDI));
    emit(code, MOV | WIDE, CLOCK, in(RDX));
    emit(code, MOV | WIDE, RCX, in(RSI));
    emit(code, MOV | WIDE, RAX, OF_TURN(hart));
    emit(code, LEA | WIDE, VALUES, at_offset(RAX, VALUES_OFFSET));
    emit(code, LEA | WIDE, READY, at_offset(RAX, READY_OFFSET));
    emit(code, LEA | WIDE, TAGS, at_offset(RAX, TAGS_OFFSET));
    load_copies(t, code);
    emit(code, JUMP_GROUP, JMP, in(RCX));
    t->leave = code->next;
    for (size_t i = TW_COUNT_OF(kept); i--;) {
        emit_pop(code, kept[i]);
    }
    emit_return(code);
}

/* CLOCK has caught up. Returns the end of the jump, whose target is filled in later. */
static uint8_t *go_to_target(translator *t, x86_code *code) {
    const uint32_t target = t->at->imm;
    emit_with_constant(code, ADD | WIDE, OF_TURN(skipped),
                       ((int32_t)t->index + 1 - (int32_t)target) * (int32_t)sizeof(tw_instruction));
    emit(code, CMP | WIDE, CLOCK, OF_TURN(until));
    emit_jump_if(code, BELOW, t->leave);
    uint8_t *end_of_jump = code->next;
    if (code != &t->cold) {
        emit_jump(code, t->cold.next);
    }
    call_step(t, &t->cold, t->pause, target);
    emit_jump(&t->cold, t->leave);
    return end_of_jump;
}

static uint8_t *translate_branch(translator *t) {
    await_operands(t);
    pass(t, 1);
    catch_up(t);
    const x86_condition is_taken = compare_for_branch(t);
    if (t->at->imm > t->index) {
        emit_jump_if(&t->hot, is_taken, t->cold.next);
        return go_to_target(t, &t->cold);
    }
    emit_jump_if(&t->hot, opposite(is_taken), t->leave);
    uint8_t *end_of_exit = t->hot.next;
    uint8_t *end_of_jump = go_to_target(t, &t->hot);
    redirect(end_of_exit, t->hot.next);
    return end_of_jump;
}

static void translate_move_of_sp(translator *t) {
    emit(&t->hot, MOV, RAX, value_of(t, t->at->rs1));
    emit(&t->hot, ADD, RAX, value_of(t, t->at->rs2));
    emit_with_constant(&t->hot, ADD, in(RAX), (int32_t)t->at->imm);
    emit(&t->hot, CMP, RAX, OF_HART(ram.stack_floor));
    emit_jump_if(&t->hot, BELOW, t->cold.next);
    emit(&t->hot, MOV_TO, RAX, home_of(TW_SP));
    end_usual_case(t, step_otherwise(t));
}

static bool is_left_to_step(const translator *t) {
    const uint32_t opcode = t->at->opcode;
    if (tw_is_load(opcode) || tw_is_store(opcode)) {
        return !tw_translates_access(t->at);
    }
    return !tw_is_branch(opcode) && !tw_translates_arithmetic(opcode) && opcode != TW_OP_MOVE_SP &&
           opcode != TW_OP_FENCE && opcode != TW_OP_JUMP && (opcode != TW_OP_HINT || t->checked);
}

/* Returns the end of its jump to a target, if it has one. */
static uint8_t *translate_step(translator *t, bool has_target) {
    take_step(t, &t->hot, 0);
    t->lag = 0;
    t->time += TW_COST_L1_LOAD;
    if (!has_target) {
        return NULL;
    }
    if (t->at->opcode == TW_OP_JAL) {
        return go_to_target(t, &t->hot);
    }
    emit_jump(&t->hot, t->leave);
    return t->hot.next;
}

/* The same. */
static uint8_t *translate_instruction(translator *t, bool has_target) {
    const uint32_t opcode = t->at->opcode;
    if (is_left_to_step(t)) {
        return tw_translate_latch(t) ? NULL : translate_step(t, has_target);
    }
    if (tw_is_branch(opcode)) {
        return translate_branch(t);
    }
    if (opcode == TW_OP_JUMP) {
        pass(t, 1 + t->at->miss_cycles);
        catch_up(t);
        return go_to_target(t, &t->hot);
    }
    if (tw_is_load(opcode)) {
        tw_translate_load(t);
    } else if (tw_is_store(opcode)) {
        tw_translate_store(t);
    } else if (tw_is_arithmetic(opcode)) {
        tw_translate_arithmetic(t);
    } else if (opcode == TW_OP_MOVE_SP) {
        translate_move_of_sp(t);
    } else if (opcode == TW_OP_FENCE) {
        pass(t, TW_COST_FENCE);
    }
    return NULL;
}

static void translate_all(const tw_code *code, const tw_hart_env *env, bool checked, tw_entry *entries, site *sites,
                          uint8_t *start) {
    translator t = {.shared = {start}, .hot = {start + SHARED_BYTES}, .env = env, .checked = checked};
    t.cold.next = t.hot.next + (code->count + 1) * (size_t)MOST_BYTES;
    for (uint32_t i = 0; i < TW_COUNT_OF(usual_copies); ++i) {
        t.copies[TW_A0 + i] = usual_copies[i];
    }
    find_targets(code, sites);
    find_unawaited(code, entries, sites);
    emit_way_in_and_out(&t);
    t.pause = add_caller(&t, tw_pause_at);
    t.follow_latch = add_caller(&t, tw_follow_latch);
    for (; t.index <= code->count; ++t.index) {
        t.at = &code->instructions[t.index];
        if (sites[t.index].is_target || t.lag > MOST_LAG) {
            catch_up(&t);
        }
        t.time += sites[t.index].is_target ? TW_COST_L1_LOAD : 0; /* what came before is not known */
        t.unawaited = entries[t.index].unawaited;
        entries[t.index] = (tw_entry){(uint32_t)(t.hot.next - start), t.lag, t.unawaited};
        /* Nothing leads to a word that is not decoded, and there may be long stretches of them. */
        sites[t.index].end_of_jump = t.at->opcode == TW_OP_UNDECODED && t.index && t.at[-1].opcode == TW_OP_UNDECODED
                                         ? NULL
                                         : translate_instruction(&t, sites[t.index].target != NO_TARGET);
    }
    for (uint32_t i = 0; i < code->count; ++i) {
        if (sites[i].end_of_jump) {
            const uint8_t *loop = tw_translate_steady_loop(&t, code, i, entries, start);
            redirect(sites[i].end_of_jump, loop ? loop : start + entries[sites[i].target].offset);
        }
    }
}

void tw_translate(const tw_code *code, const tw_hart_env *env, bool checked, tw_translation *made) {
    if (!is_this_computer || code->count > MOST_INSTRUCTIONS) {
        return;
    }
    const size_t entry_bytes = tw_divide_up(code->count + 1, TW_CACHE_LINE) * sizeof(tw_entry) * TW_CACHE_LINE;
    const size_t bytes = entry_bytes + SHARED_BYTES + (code->count + 1) * (size_t)MOST_BYTES * 2;
    site *sites = calloc(code->count + 1, sizeof *sites);
    uint8_t *memory = sites ? tw_map_pages(bytes) : NULL;
    if (memory) {
        translate_all(code, env, checked, (tw_entry *)memory, sites, memory + entry_bytes);
    }
    if (memory && mprotect(memory, bytes, PROT_READ | PROT_EXEC) == 0) {
        tw_unmap_pages(made->entries, made->bytes);
        made->entries = (tw_entry *)memory;
        made->code = memory + entry_bytes;
        made->bytes = bytes;
    } else {
        tw_unmap_pages(memory, bytes);
    }
    free(sites);
}

void tw_translations_free(tw_translations *translations) {
    tw_unmap_pages(translations->plain.entries, translations->plain.bytes);
    tw_unmap_pages(translations->checked.entries, translations->checked.bytes);
}
