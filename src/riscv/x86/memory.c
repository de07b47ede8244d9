/* Loads and stores. Each is translated for the way that it has been seen to go, and any other is left to its step. */
#include "riscv/x86/translator.h"

/* A turn reads too little of L1 for this computer to notice that it reads on. */
enum { PREFETCH_DISTANCE = 6 * TW_CACHE_LINE };

static const struct {
    uint32_t bytes, opcode;
} accesses[] = {[TW_OP_LB] = {1, MOVSX_BYTE},    [TW_OP_LH] = {2, MOVSX_HALF},  [TW_OP_LW] = {4, MOV},
                [TW_OP_LBU] = {1, MOVZX_BYTE},   [TW_OP_LHU] = {2, MOVZX_HALF}, [TW_OP_SB] = {1, MOV_BYTE_TO},
                [TW_OP_SH] = {2, MOV_TO | HALF}, [TW_OP_SW] = {4, MOV_TO}};

static void find_address(const translator *t, x86_code *code, x86_register address) {
    emit(code, MOV, address, value_of(t, t->at->rs1));
    if (t->at->imm) {
        emit_with_constant(code, ADD, in(address), (int32_t)t->at->imm);
    }
}

/* Leaves in RCX how far into a window the address in RAX lies, or jumps if it is outside or misaligned. */
static void require_inside(const translator *t, x86_code *code, x86_operand window, const uint8_t *otherwise) {
    const uint32_t low_bits = accesses[t->at->opcode].bytes - 1;
    emit(code, MOV, RCX, in(RAX));
    emit(code, SUB, RCX, window);
    window.displacement += offsetof(tw_window, bytes);
    emit(code, CMP, RCX, window);
    emit_jump_if(code, NOT_BELOW, otherwise);
    if (low_bits) {
        emit_test_of_al(code, low_bits);
        emit_jump_if(code, NOT_EQUAL, otherwise);
    }
}

/* Of the private word at that offset. It takes RDX and SPARE. */
static x86_operand tag_in_ram(translator *t, x86_register offset) {
    emit(&t->hot, MOV, SPARE, in(offset));
    emit_shift(&t->hot, 0, SHR, SPARE, 2);
    emit(&t->hot, MOV | WIDE, RDX, OF_HART(ram.tags));
    return indexed(RDX, SPARE, 3, 0);
}

static void read_value(translator *t, x86_operand memory) {
    emit(&t->hot, accesses[t->at->opcode].opcode, result_of(t), memory);
    keep_result(t, &t->hot, result_of(t));
}

/* It takes RDX. */
static void clear_tag(translator *t) {
    emit(&t->hot, XOR, RDX, in(RDX));
    emit(&t->hot, MOV_TO | WIDE, RDX, origin_of(t->at->rd));
}

#define OF_STREAK(member) at_offset(RDX, offsetof(tw_streak, member))

/* As tw_caller_of, into RCX. */
static void find_caller(x86_code *code) {
    emit(code, MOV, RCX, OF_HART(state.depth));
    emit_constant(code, SPARE, TW_MAX_CALL_DEPTH);
    emit(code, CMP, RCX, in(SPARE));
    emit(code, CMOV + ABOVE, RCX, in(SPARE));
    _Static_assert(offsetof(tw_processor_state, callers) == offsetof(tw_processor_state, depth) + sizeof(uint32_t),
                   "a depth of 0 finds itself");
    emit(code, MOV, RCX, indexed(VALUES, RCX, 2, OF_HART(state.depth).displacement));
}

static void require_equal(x86_code *code, x86_register reg, x86_operand other, const uint8_t *otherwise) {
    emit(code, CMP, reg, other);
    emit_jump_if(code, NOT_EQUAL, otherwise);
}

static x86_operand steady_streak(const translator *t) {
    return at_offset(TURN, (int32_t)(offsetof(tw_turn, steady_streaks) + t->l1_loads * sizeof(tw_streak *)));
}

/* The part of tw_continue_streak that no address bears on. It leaves the streak in RDX. */
static void find_streak(translator *t, const uint8_t *otherwise) {
    x86_code *code = &t->hot;
    emit(code, MOV, SPARE, OF_HART(streaks.count));
    emit(code, MOV | WIDE, RCX, OF_HART(code));
    emit(code, MOV, RCX, at_offset(RCX, offsetof(tw_code, base)));
    emit_with_constant(code, ADD, in(RCX), (int32_t)(4 * t->index));
    emit(code, LEA | WIDE, RDX, at_offset(VALUES, OF_HART(streaks.items).displacement - (int32_t)sizeof(tw_streak)));
    const uint8_t *next_streak = code->next;
    emit_with_constant(code, ADD | WIDE, in(RDX), sizeof(tw_streak));
    emit_with_constant(code, SUB, in(SPARE), 1);
    emit_jump_if(code, BELOW, otherwise);
    require_equal(code, RCX, OF_STREAK(pc), next_streak);
    find_caller(code);
    require_equal(code, RCX, OF_STREAK(caller), otherwise);
}

void tw_translate_steady_streak(translator *t, const uint8_t *otherwise) {
    find_streak(t, otherwise);
    emit(&t->hot, MOV_TO | WIDE, RDX, steady_streak(t));
}

/* As tw_continue_streak, for the address in RAX, which it keeps. */
static void require_streak(translator *t, const uint8_t *otherwise) {
    x86_code *code = &t->hot;
    if (t->is_steady) {
        emit(code, MOV | WIDE, RDX, steady_streak(t));
    } else {
        find_streak(t, otherwise);
    }
    require_equal(code, RAX, OF_STREAK(next), otherwise);
    emit(code, MOV, RCX, origin_of(t->at->rs1));
    require_equal(code, RCX, OF_STREAK(origin), otherwise);
    emit(code, LEA, RCX, at_offset(RAX, (int32_t)accesses[t->at->opcode].bytes));
    emit(code, MOV | WIDE, SPARE, OF_STREAK(end));
    emit(code, CMP, RCX, at_offset(SPARE, 0));
    emit_jump_if(code, ABOVE, otherwise);
    emit(code, MOV_TO, RCX, OF_STREAK(next));
}

/* As tw_time_l1_load. */
static void time_l1_load(translator *t) {
    x86_code *code = &t->hot;
    const x86_operand fourth_last = indexed(VALUES, RAX, 3, OF_HART(l1.load_ends).displacement);
    emit(code, MOV, RAX, OF_HART(l1.load_count));
    emit_with_constant(code, ADD, OF_HART(l1.load_count), 1);
    emit_with_constant(code, AND, in(RAX), 3);
    wait_until(t, fourth_last, 0);
    emit(code, LEA | WIDE, RDX, at_offset(CLOCK, (int32_t)t->lag + TW_COST_FOUR_L1_LOADS));
    emit(code, MOV_TO | WIDE, RDX, fourth_last);
}

static void load_private(translator *t, const uint8_t *otherwise) {
    x86_code *code = &t->hot;
    find_address(t, code, RAX);
    require_inside(t, code, OF_HART(ram.window), otherwise);
    if (t->checked) {
        const x86_operand tag = tag_in_ram(t, RCX);
        emit_with_constant(code, CMP, indexed(tag.base, tag.index, tag.shift, offsetof(tw_tag, taint)), 0);
        emit_jump_if(code, NOT_EQUAL, otherwise);
        emit(code, MOV, RDX, tag);
        emit(code, MOV_TO | WIDE, RDX, origin_of(t->at->rd));
    }
    emit(code, MOV | WIDE, RDX, OF_HART(ram.bytes));
    read_value(t, indexed(RDX, RCX, 0, 0));
}

/* Leaves the address in RAX, or jumps if the access has to ask the environment. */
static void require_l1(translator *t, x86_operand window, const uint8_t *otherwise) {
    find_address(t, &t->hot, RAX);
    require_inside(t, &t->hot, window, otherwise);
    if (t->checked) {
        require_streak(t, otherwise);
    }
}

static void load_l1(translator *t, const uint8_t *otherwise) {
    x86_code *code = &t->hot;
    require_l1(t, OF_TURN(windows.l1_loads), otherwise);
    if (t->checked) {
        clear_tag(t);
    }
    emit(code, MOV | WIDE, RDX, OF_TURN(windows.l1));
    if (t->is_steady) {
        emit(code, PREFETCH_GROUP, TO_NEAREST, indexed(RDX, RAX, 0, PREFETCH_DISTANCE));
    }
    read_value(t, indexed(RDX, RAX, 0, 0));
}

bool tw_translates_access(const tw_instruction *at) { return !at->ways || at->ways & TW_BY_WINDOW; }

void tw_translate_read(translator *t, const uint8_t *otherwise) {
    (is_l1_load(t->at) ? load_l1 : load_private)(t, otherwise);
}

void tw_translate_load(translator *t) {
    await_operands(t);
    const uint8_t *step = t->cold.next;
    uint8_t *after_step = step_otherwise(t);
    tw_translate_read(t, step);
    if (is_l1_load(t->at)) {
        time_l1_load(t);
    }
    deliver_in(t, latency_of(t->at));
    end_usual_case(t, after_step);
}

/* As tw_tag_private, for the offset in RAX. */
static void tag_private_store(translator *t) {
    x86_code *code = &t->hot;
    const bool has_origin = t->at->opcode == TW_OP_SW && t->at->rs2;
    emit(code, has_origin ? MOV : XOR, RCX, has_origin ? origin_of(t->at->rs2) : in(RCX));
    emit(code, MOV_TO | WIDE, RCX, tag_in_ram(t, RAX));
    if (has_origin) {
        emit(code, XOR, RDX, in(RDX));
        emit(code, TEST, RCX, in(RCX));
        emit(code, SET + NOT_EQUAL, 0, in(RDX));
        emit(code, MOV, RCX, in(RAX));
        emit_shift(code, 0, SHR, RCX, __builtin_ctz(TW_TAG_CHUNK_BYTES));
        emit(code, SHIFT_BY_CL_GROUP | WIDE, SHL, in(RDX));
        emit(code, OR_TO | WIDE, RDX, OF_HART(ram.tagged_chunks));
    }
}

static void write_value(translator *t, x86_operand memory) {
    emit(&t->hot, MOV, RCX, value_of(t, t->at->rs2));
    emit(&t->hot, accesses[t->at->opcode].opcode, RCX, memory);
}

void tw_translate_private_write(translator *t, const uint8_t *otherwise) {
    x86_code *code = &t->hot;
    find_address(t, code, RAX);
    require_inside(t, code, OF_TURN(windows.private_stores), otherwise);
    emit(code, SUB, RAX, OF_HART(ram.window.first));
    emit(code, MOV | WIDE, RDX, OF_HART(ram.bytes));
    write_value(t, indexed(RDX, RAX, 0, 0));
    if (t->checked) {
        tag_private_store(t);
    }
}

/* As tw_time_l1_store, for an address in a new block, whose number is in RCX. */
static void time_new_block(const translator *t, x86_code *code) {
    const int32_t lead = (int32_t)t->lag + TW_COST_STORE_QUEUE;
    emit(code, MOV_TO, RCX, OF_HART(l1.store_block));
    emit(code, LEA | WIDE, RCX, at_offset(CLOCK, (int32_t)t->lag));
    emit_shift(code, WIDE, SHL, RCX, 2);
    raise_to(code, RCX, OF_HART(l1.stores_done_quarters));
    emit_with_constant(code, ADD | WIDE, in(RCX), TW_COST_L1_STORE_QUARTERS);
    emit(code, MOV_TO | WIDE, RCX, OF_HART(l1.stores_done_quarters));
    emit_shift(code, WIDE, SHR, RCX, 2);
    emit(code, LEA | WIDE, RDX, at_offset(CLOCK, lead));
    raise_to(code, RDX, in(RCX));
    emit(code, LEA | WIDE, CLOCK, at_offset(RDX, -lead));
}

/* The rest of it, for the address in RAX. */
static void time_l1_store(translator *t) {
    x86_code *code = &t->hot;
    emit(code, MOV, RCX, in(RAX));
    emit_shift(code, 0, SHR, RCX, 4);
    require_equal(code, RCX, OF_HART(l1.store_block), t->cold.next);
    emit_with_constant(code, AND, in(RAX), 15);
    emit_with_constant(code, CMP, in(RAX), 12);
    emit_jump_if(code, NOT_EQUAL, t->leave);
    uint8_t *end_of_jump = code->next;
    emit_with_constant(code, SUB | WIDE, OF_HART(l1.stores_done_quarters),
                       TW_COST_L1_STORE_QUARTERS - TW_COST_L1_WHOLE_BLOCK_QUARTERS);
    emit_with_constant(code, OR, OF_HART(l1.store_block), -1);
    redirect(end_of_jump, code->next);
    time_new_block(t, &t->cold);
    emit_jump(&t->cold, code->next);
}

static void store_l1(translator *t, const uint8_t *otherwise) {
    require_l1(t, OF_TURN(windows.l1_stores), otherwise);
    emit(&t->hot, MOV | WIDE, RDX, OF_TURN(windows.l1));
    write_value(t, indexed(RDX, RAX, 0, 0));
    time_l1_store(t);
}

void tw_translate_store(translator *t) {
    await_operands(t);
    const uint8_t *step = t->cold.next;
    uint8_t *after_step = step_otherwise(t);
    (is_l1_store(t->at) ? store_l1 : tw_translate_private_write)(t, step);
    end_usual_case(t, after_step);
}

static int32_t find_latch(const translator *t) {
    const tw_instruction *at = t->at;
    const bool is_word = at->opcode == TW_OP_LW || at->opcode == TW_OP_SW;
    return is_word && at->ways == TW_BY_ENVIRONMENT && t->env->find_latch
               ? t->env->find_latch(at->address, at->opcode == TW_OP_SW)
               : -1;
}

static void load_latch(translator *t, int32_t offset) {
    if (t->checked) {
        clear_tag(t);
    }
    emit(&t->hot, MOV | WIDE, RDX, OF_HART(latches));
    read_value(t, at_offset(RDX, offset));
    deliver_in(t, TW_COST_REGISTER_LOAD);
}

static void store_latch(translator *t, int32_t offset) {
    x86_code *code = &t->hot;
    if (t->checked) {
        pass_through_step(t, code, t->follow_latch, t->lag);
    }
    emit(code, XOR, RCX, in(RCX));
    emit(code, MOV_TO, RCX, OF_HART(polls));
    emit(code, MOV | WIDE, RDX, OF_HART(latches));
    emit(code, MOV, RCX, value_of(t, t->at->rs2));
    emit(code, MOV_TO, RCX, at_offset(RDX, offset));
    emit(code, LEA | WIDE, RCX, at_offset(CLOCK, (int32_t)t->lag));
    emit(code, MOV_TO | WIDE, RCX, OF_HART(last_contact_cycle));
}

bool tw_translate_latch(translator *t) {
    x86_code *code = &t->hot;
    const int32_t offset = find_latch(t);
    if (offset < 0) {
        return false;
    }
    await_operands(t);
    const uint8_t *step = t->cold.next;
    uint8_t *after_step = step_otherwise(t);
    emit_with_constant(code, CMP, value_of(t, t->at->rs1), (int32_t)(t->at->address - t->at->imm));
    emit_jump_if(code, NOT_EQUAL, step);
    emit(code, MOVZX_BYTE, RAX, OF_HART(is_watched));
    emit(code, TEST, RAX, in(RAX));
    emit_jump_if(code, NOT_EQUAL, step);
    (t->at->opcode == TW_OP_LW ? load_latch : store_latch)(t, offset);
    end_usual_case(t, after_step);
    return true;
}
