/* F and Zfh. The processors have no division and no square root. */
#include <math.h>

#include "front/hw/extensions/float_math.h"
#include "front/hw/state.h"

enum { ADD, SUBTRACT, MULTIPLY, DIVIDE, INJECT_SIGN, EXTREME, CONVERT = 8, SQUARE_ROOT = 11, COMPARE = 20 };
enum { TO_INTEGER = 24, FROM_INTEGER = 26, MOVE_OUT = 28, MOVE_IN = 30 };
enum { FORMAT_SINGLE, FORMAT_HALF = 2, HALVES_ARE_BF16 = 1 << 30 };

#define BOX 0xFFFF0000U /* a register holds a half beneath these bits */

typedef struct {
    tw_hw_processor *own;
    uint32_t rd, rs1, rs2, funct3, funct5;
    tw_float_width width;
} fields;

static void await(tw_hw_processor *own, uint64_t cycle) {
    own->base.state.cycle = tw_max64(own->base.state.cycle, cycle);
}

static uint32_t integer(tw_hw_processor *own, uint32_t index) {
    await(own, own->base.hart.ready[index]);
    return own->base.hart.x[index];
}

static uint32_t raw(tw_hw_processor *own, uint32_t index) {
    await(own, own->extensions.f_ready[index]);
    return own->extensions.f[index];
}

static uint32_t operand(tw_hw_processor *own, uint32_t index, tw_float_width width) {
    const uint32_t bits = raw(own, index);
    return width == TW_SINGLE ? bits : bits >= BOX ? bits - BOX : tw_float_from(NAN, TW_HALF);
}

static void set(const fields *f, uint32_t bits, uint64_t ready) {
    f->own->extensions.f[f->rd] = f->width == TW_HALF ? bits | BOX : bits;
    f->own->extensions.f_ready[f->rd] = ready;
}

static tw_step_result deliver(const fields *f, uint32_t bits, uint32_t latency) {
    set(f, bits, f->own->base.state.cycle++ + latency);
    return TW_STEP_DONE;
}

static tw_step_result refuse(const fields *f, const tw_instruction *at) {
    tw_hart_refuse_word(&f->own->base.hart, at->imm);
    return TW_STEP_HALTS;
}

static tw_step_result move(fields *f, const tw_instruction *at, bool writes) {
    tw_hart *hart = &f->own->base.hart;
    if (f->funct3 > 2) {
        return refuse(f, at);
    }
    const uint32_t high = (uint32_t)((int32_t)at->imm >> 20);
    const uint32_t address = integer(f->own, f->rs1) + (writes ? (high & ~31U) | f->rd : high);
    uint32_t value = writes ? raw(f->own, f->rs2) : 0;
    f->width = f->funct3 == 1 ? TW_HALF : TW_SINGLE;
    const tw_step_result result = tw_extension_access(hart, address, f->width / 8, writes, &value);
    if (result == TW_STEP_DONE && !writes) {
        set(f, value, hart->ready[TW_NO_REGISTER]);
    }
    return result;
}

static tw_step_result run_binary(const fields *f, const tw_instruction *at) {
    const uint32_t a = operand(f->own, f->rs1, f->width);
    const uint32_t b = operand(f->own, f->rs2, f->width);
    if (f->funct5 == ADD || f->funct5 == SUBTRACT) {
        return deliver(f, tw_float_add(a, b ^ f->funct5 * tw_float_sign(f->width), f->width), TW_COST_FLOAT_ARITHMETIC);
    }
    if (f->funct5 == MULTIPLY) {
        return deliver(f, tw_float_multiply(a, b, f->width), TW_COST_FLOAT_ARITHMETIC);
    }
    if (f->funct5 == INJECT_SIGN && f->funct3 < 3) {
        return deliver(f, tw_float_inject_sign(a, b, f->funct3, f->width), 1);
    }
    if (f->funct5 == EXTREME && f->funct3 < 2) {
        return deliver(f, tw_float_extreme(a, b, f->funct3, f->width), 1);
    }
    if (f->funct5 == COMPARE && f->funct3 < 3) {
        const double x = tw_float_value(a, f->width);
        const double y = tw_float_value(b, f->width);
        return tw_hart_deliver(&f->own->base.hart, at, (f->funct3 != 2 && x < y) || (f->funct3 != 1 && x == y),
                               (tw_tag){0}, 1);
    }
    return refuse(f, at);
}

static tw_step_result run_unary(const fields *f, const tw_instruction *at) {
    tw_hw_processor *own = f->own;
    const bool is_signed = f->rs2 == 0;
    if (f->funct5 == CONVERT && f->rs2 == (f->width == TW_HALF ? FORMAT_SINGLE : FORMAT_HALF)) {
        const tw_float_width from = f->width == TW_HALF ? TW_SINGLE : TW_HALF;
        return deliver(f, tw_float_from(tw_float_value(operand(own, f->rs1, from), from), f->width), 1);
    }
    if (f->funct5 == FROM_INTEGER && f->rs2 < 2) {
        const uint32_t number = integer(own, f->rs1);
        return deliver(f, tw_float_from(is_signed ? (double)(int32_t)number : (double)number, f->width), 1);
    }
    if (f->funct5 == MOVE_IN && !f->rs2 && !f->funct3) {
        return deliver(f, integer(own, f->rs1), 1);
    }
    const uint32_t a = operand(own, f->rs1, f->width);
    uint32_t result = 0;
    if (f->funct5 == TO_INTEGER && f->rs2 < 2) {
        result = tw_float_to_integer(tw_float_value(a, f->width), 32, is_signed);
    } else if (f->funct5 == MOVE_OUT && !f->rs2 && f->funct3 == 1) {
        result = tw_float_class(a, f->width);
    } else if (f->funct5 == MOVE_OUT && !f->rs2 && !f->funct3) {
        result = f->width == TW_HALF ? (uint32_t)(int16_t)raw(own, f->rs1) : a;
    } else {
        return refuse(f, at);
    }
    return tw_hart_deliver(&own->base.hart, at, result, (tw_tag){0}, 1);
}

/* The documents do not give the bits of these. */
static const char *find_gap(const fields *f, bool is_fused) {
    const bool uses_halves = f->width == TW_HALF || (!is_fused && f->funct5 == CONVERT);
    if (uses_halves && f->own->extensions.csrs[TW_CSR_CFG0] & HALVES_ARE_BF16) {
        return "Zfh on bf16 (EnBFloat)";
    }
    return uses_halves && is_fused ? "a multiply-add of Zfh" : NULL;
}

tw_step_result tw_run_float(tw_hw_processor *own, const tw_instruction *at) {
    const uint32_t word = at->imm;
    const uint32_t major = word & 0x7F;
    const uint32_t format = tw_bits(word, 25, 2);
    fields f = {own,
                tw_bits(word, 7, 5),
                tw_bits(word, 15, 5),
                tw_bits(word, 20, 5),
                tw_bits(word, 12, 3),
                word >> 27,
                format == FORMAT_HALF ? TW_HALF : TW_SINGLE};
    if (major == TW_MAJOR_LOAD_FP || major == TW_MAJOR_STORE_FP) {
        return move(&f, at, major == TW_MAJOR_STORE_FP);
    }
    const bool is_fused = major != TW_MAJOR_OP_FP;
    if (format != FORMAT_SINGLE && format != FORMAT_HALF) {
        return refuse(&f, at);
    }
    if (find_gap(&f, is_fused)) {
        TW_RAISE(&own->base, NOT_MODELLED, "0x%08X, %s, is not modelled", word, find_gap(&f, is_fused));
        return TW_STEP_HALTS;
    }
    own->extensions.has_unknown_flags = true;
    if (is_fused) {
        const uint32_t result =
            tw_float_multiply_add(raw(own, f.rs1), raw(own, f.rs2), raw(own, f.funct5), tw_bits(word, 2, 2));
        return deliver(&f, result, TW_COST_FLOAT_ARITHMETIC);
    }
    if (f.funct5 == DIVIDE || f.funct5 == SQUARE_ROOT) {
        TW_RAISE(&own->base, ILLEGAL_INSTRUCTION, "0x%08X: the processors have no fdiv and no fsqrt", word);
        return TW_STEP_HALTS;
    }
    return f.funct5 <= EXTREME || f.funct5 == COMPARE ? run_binary(&f, at) : run_unary(&f, at);
}
