#include "riscv/origins.h"
#include "riscv/x86/translator.h"

typedef enum { BY_STEP, SIMPLE, INVERTED, SHIFT, COMPARISON, SCALED_SUM, CHOICE, PRODUCT, HIGH_PRODUCT } form;

typedef struct {
    form form;
    uint32_t detail;
} recipe;

enum { FIRST_IS_SIGNED = 1, SECOND_IS_SIGNED = 2 };

#define BOTH(name, ...) [TW_OP_##name] = {__VA_ARGS__}, [TW_OP_##name##_I] = {__VA_ARGS__}
static const recipe recipes[TW_OP_REMU + 1] = {
    BOTH(ADD, SIMPLE, ADD),
    BOTH(AND, SIMPLE, AND),
    BOTH(OR, SIMPLE, OR),
    BOTH(XOR, SIMPLE, XOR),
    BOTH(SLL, SHIFT, SHL),
    BOTH(SRL, SHIFT, SHR),
    BOTH(SRA, SHIFT, SAR),
    BOTH(ROR, SHIFT, ROR),
    BOTH(SLT, COMPARISON, LESS),
    BOTH(SLTU, COMPARISON, BELOW),
    [TW_OP_SUB] = {SIMPLE, SUB},
    [TW_OP_ROL] = {SHIFT, ROL},
    [TW_OP_ANDN] = {INVERTED, AND},
    [TW_OP_ORN] = {INVERTED, OR},
    [TW_OP_XNOR] = {INVERTED, XOR},
    [TW_OP_SH1ADD] = {SCALED_SUM, 1},
    [TW_OP_SH2ADD] = {SCALED_SUM, 2},
    [TW_OP_SH3ADD] = {SCALED_SUM, 3},
    [TW_OP_MIN] = {CHOICE, GREATER},
    [TW_OP_MAX] = {CHOICE, LESS},
    [TW_OP_MINU] = {CHOICE, ABOVE},
    [TW_OP_MAXU] = {CHOICE, BELOW},
    [TW_OP_MUL] = {PRODUCT, 0},
    [TW_OP_MULH] = {HIGH_PRODUCT, FIRST_IS_SIGNED | SECOND_IS_SIGNED},
    [TW_OP_MULHSU] = {HIGH_PRODUCT, FIRST_IS_SIGNED},
    [TW_OP_MULHU] = {HIGH_PRODUCT, 0},
};

static void apply_second(translator *t, uint32_t opcode, x86_register first) {
    if (!has_immediate(t->at)) {
        emit(&t->hot, opcode, first, value_of(t, t->at->rs2));
    } else if (t->at->imm || opcode != ADD) {
        emit_with_constant(&t->hot, opcode, in(first), (int32_t)t->at->imm);
    }
}

static void shift(translator *t, x86_group direction, x86_register first) {
    if (has_immediate(t->at)) {
        emit_shift(&t->hot, 0, direction, first, t->at->imm);
    } else {
        emit(&t->hot, MOV, RCX, value_of(t, t->at->rs2));
        emit(&t->hot, SHIFT_BY_CL_GROUP, direction, in(first));
    }
}

/* Returns the register that holds the result. */
static x86_register compute(translator *t, recipe r) {
    x86_code *code = &t->hot;
    const tw_instruction *at = t->at;
    const x86_operand second = value_of(t, at->rs2);
    const x86_register first = at->rd == at->rs2 ? RAX : result_of(t);
    if (at->opcode == TW_OP_ADD_I && !at->rs1) {
        emit_constant(code, first, at->imm);
        return first;
    }
    if (r.form == HIGH_PRODUCT && r.detail & FIRST_IS_SIGNED) {
        emit(code, MOVSXD | WIDE, first, value_of(t, at->rs1));
    } else if (r.form != COMPARISON && (first == RAX || at->rs1 != at->rd)) {
        emit(code, MOV, first, value_of(t, at->rs1));
    }
    switch (r.form) {
    case BY_STEP:
    case SIMPLE:
        apply_second(t, r.detail, first);
        break;
    case INVERTED:
        emit(code, MOV, RCX, second);
        emit(code, UNARY_GROUP, NOT, in(RCX));
        emit(code, r.detail, first, in(RCX));
        break;
    case SHIFT:
        shift(t, (x86_group)r.detail, first);
        break;
    case COMPARISON:
        compare_operands(t);
        emit(code, SET + r.detail, 0, in(RCX));
        emit(code, MOVZX_BYTE, first, in(RCX));
        break;
    case SCALED_SUM:
        emit_shift(code, 0, SHL, first, r.detail);
        emit(code, ADD, first, second);
        break;
    case CHOICE:
        emit(code, CMP, first, second);
        emit(code, CMOV + r.detail, first, second);
        break;
    case PRODUCT:
        emit(code, IMUL, first, second);
        break;
    case HIGH_PRODUCT:
        emit(code, r.detail & SECOND_IS_SIGNED ? MOVSXD | WIDE : MOV, RCX, second);
        emit(code, IMUL | WIDE, first, in(RCX));
        emit_shift(code, WIDE, SHR, first, 32);
        break;
    }
    return first;
}

/* As tw_origin_by: RDX starts as 0, and takes RAX or RCX where a comparison says so. */
static void combine_origins(x86_code *code, tw_origin_rule rule) {
    emit(code, XOR, RDX, in(RDX));
    if (rule == TW_ORIGIN_OF_EITHER) {
        emit(code, TEST, RAX, in(RAX));
        emit(code, CMOV + EQUAL, RDX, in(RCX));
    } else if (rule == TW_ORIGIN_OF_DIFFERENCE) {
        emit(code, CMP, RAX, in(RCX));
        emit_constant(code, SPARE, TW_MIXED_ORIGIN);
        emit(code, CMOV + NOT_EQUAL, RDX, in(SPARE));
    } else {
        const bool is_product = rule == TW_ORIGIN_OF_PRODUCT;
        emit_with_constant(code, CMP, in(RAX), (int32_t)TW_MIXED_ORIGIN);
        emit(code, CMOV + (is_product ? EQUAL : NOT_EQUAL), RDX, in(is_product ? RAX : RCX));
        if (is_product) {
            emit_with_constant(code, CMP, in(RCX), (int32_t)TW_MIXED_ORIGIN);
            emit(code, CMOV + EQUAL, RDX, in(RCX));
        }
        return;
    }
    emit(code, TEST, RCX, in(RCX));
    emit(code, CMOV + EQUAL, RDX, in(RAX));
}

/* A tag is written whole, so that a read of it need not wait for two halves. */
static void move_origin(translator *t) {
    const tw_instruction *at = t->at;
    const tw_origin_rule rule = tw_origin_rule_of(at->opcode, at->imm);
    if (rule == TW_ORIGIN_IS_LOST || (!at->rs1 && !at->rs2)) {
        emit(&t->hot, XOR, RDX, in(RDX));
    } else if (rule != TW_ORIGIN_OF_FIRST) {
        emit(&t->hot, MOV, RAX, origin_of(at->rs1));
        emit(&t->hot, MOV, RCX, origin_of(at->rs2));
        combine_origins(&t->hot, rule);
    } else if (at->rs1 != at->rd) {
        emit(&t->hot, MOV, RDX, origin_of(at->rs1));
    } else {
        return;
    }
    emit(&t->hot, MOV_TO | WIDE, RDX, origin_of(at->rd));
}

bool tw_translates_arithmetic(uint32_t opcode) { return tw_is_arithmetic(opcode) && recipes[opcode].form != BY_STEP; }

void tw_translate_result(translator *t) {
    const tw_instruction *at = t->at;
    if (at->opcode != TW_OP_ADD_I || at->imm || at->rs1 != at->rd) {
        keep_result(t, &t->hot, compute(t, recipes[at->opcode]));
    }
    if (t->checked) {
        move_origin(t);
    }
}

void tw_translate_arithmetic(translator *t) {
    await_operands(t);
    tw_translate_result(t);
    if (latency_of(t->at)) {
        deliver_in(t, latency_of(t->at));
    }
    pass(t, 1);
}
