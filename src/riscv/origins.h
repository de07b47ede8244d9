/* How tags pass through arithmetic.
 *
 * An address keeps its origin when an offset is added or bits are masked, but not when two addresses meet. */
#pragma once

#include "base/numbers.h"
#include "riscv/decode.h"
#include "sim/processor_state.h"

typedef enum {
    TW_ORIGIN_IS_LOST,
    TW_ORIGIN_OF_FIRST,
    TW_ORIGIN_OF_EITHER,
    TW_ORIGIN_OF_DIFFERENCE,
    TW_ORIGIN_OF_SCALED_SUM,
    TW_ORIGIN_OF_PRODUCT
} tw_origin_rule;

static inline tw_origin_rule tw_origin_rule_of(uint32_t opcode, uint32_t imm) {
    switch (opcode) {
    case TW_OP_ADD:
    case TW_OP_OR:
    case TW_OP_AND:
        return TW_ORIGIN_OF_EITHER;
    case TW_OP_SUB:
        return TW_ORIGIN_OF_DIFFERENCE;
    case TW_OP_SH1ADD:
    case TW_OP_SH2ADD:
    case TW_OP_SH3ADD:
        return TW_ORIGIN_OF_SCALED_SUM;
    case TW_OP_MUL:
        return TW_ORIGIN_OF_PRODUCT;
    case TW_OP_ADD_I:
    case TW_OP_OR_I:
        return TW_ORIGIN_OF_FIRST;
    case TW_OP_AND_I:
        return (int32_t)imm < 0 ? TW_ORIGIN_OF_FIRST : TW_ORIGIN_IS_LOST;
    case TW_OP_SLL_I:
    case TW_OP_SRL_I: /* a change of units */
        return imm <= 6 ? TW_ORIGIN_OF_FIRST : TW_ORIGIN_IS_LOST;
    default:
        return TW_ORIGIN_IS_LOST;
    }
}

static inline uint32_t tw_origin_by(tw_origin_rule rule, uint32_t a, uint32_t b) {
    switch (rule) {
    case TW_ORIGIN_IS_LOST:
        break;
    case TW_ORIGIN_OF_FIRST:
        return a;
    case TW_ORIGIN_OF_EITHER:
        return a && b ? 0 : a | b;
    case TW_ORIGIN_OF_DIFFERENCE:
        return !b ? a : a == b ? 0 : TW_MIXED_ORIGIN;
    case TW_ORIGIN_OF_SCALED_SUM:
        return a == TW_MIXED_ORIGIN ? 0 : b;
    case TW_ORIGIN_OF_PRODUCT:
        return tw_max(a, b) == TW_MIXED_ORIGIN ? TW_MIXED_ORIGIN : 0;
    }
    return 0;
}

/* An immediate's tag is zero. */
static inline tw_tag tw_tag_of_result(uint32_t opcode, tw_tag a, tw_tag b, uint32_t a_value, uint32_t b_value) {
    tw_tag tag = {tw_origin_by(tw_origin_rule_of(opcode, b_value), a.origin, b.origin), tw_max(a.taint, b.taint)};
    const bool is_masked = (opcode == TW_OP_AND || opcode == TW_OP_AND_I) && !a.taint != !b.taint;
    if (is_masked && tw_unary_result(TW_ORC_B, a.taint ? b_value : a_value) != UINT32_MAX) {
        tag.taint |= TW_TAINT_IN_PART;
    }
    return tag;
}
