/* The vector registers, their configuration, and their loads and stores. */
#include "front/hw/extensions/rvv.h"

#include <string.h>

enum { REGISTER_BITS = 8 * TW_RVV_REGISTER_BYTES, LARGEST_GROUP = 8, LONGEST_ELEMENT = 32 };
enum { UNIT_STRIDE, STRIDED = 2 };                                   /* the odd modes are indexed */
enum { ELEMENTS, WHOLE_REGISTERS = 8, MASK = 11, UNTIL_FAULT = 16 }; /* what a unit stride moves */

static uint32_t registers_for(const tw_rvv_op *op, uint32_t bits) {
    return tw_divide_up(op->capacity * bits, REGISTER_BITS);
}

static bool require(tw_rvv_op *op, bool condition) {
    op->gap = condition ? op->gap : TW_RVV_RESERVED;
    return condition;
}

bool tw_rvv_is_group(tw_rvv_op *op, uint32_t reg, uint32_t bits) {
    return require(op, bits >= 8 && bits <= LONGEST_ELEMENT && registers_for(op, bits) <= LARGEST_GROUP &&
                           reg % registers_for(op, bits) == 0);
}

static bool locate(tw_rvv_op *op, uint32_t reg, uint32_t index, uint32_t bits, uint32_t *offset) {
    *offset = reg * TW_RVV_REGISTER_BYTES + index * (bits / 8);
    return require(op, bits <= LONGEST_ELEMENT && *offset < TW_RVV_BYTES);
}

uint32_t tw_rvv_get(tw_rvv_op *op, uint32_t reg, uint32_t index, uint32_t bits) {
    uint32_t offset = 0;
    uint32_t value = 0;
    if (locate(op, reg, index, bits, &offset)) {
        memcpy(&value, op->old + offset, bits / 8);
    }
    return value;
}

void tw_rvv_put(tw_rvv_op *op, uint32_t reg, uint32_t index, uint32_t bits, uint32_t value) {
    uint32_t offset = 0;
    if (locate(op, reg, index, bits, &offset)) {
        memcpy(op->own->extensions.v + offset, &value, bits / 8);
    }
}

void tw_rvv_put_bit(tw_rvv_op *op, uint32_t index, bool value) {
    uint8_t *byte = &op->own->extensions.v[op->vd * TW_RVV_REGISTER_BYTES + index / 8];
    *byte = (uint8_t)((*byte & ~(1U << index % 8)) | (uint32_t)value << index % 8);
}

/* The card has no `vill`, and what it makes of a type that it does not support is not documented. */
static bool adopt_type(tw_rvv_op *op, uint32_t type) {
    const uint32_t group_in_eighths = (type & 7) < 4 ? 8U << (type & 7) : 8U >> (8 - (type & 7));
    op->bits = 8U << tw_bits(type, 3, 3);
    op->capacity = TW_RVV_REGISTER_BYTES * group_in_eighths / op->bits;
    if (type >> 8 || op->bits > LONGEST_ELEMENT || op->capacity < REGISTER_BITS / LONGEST_ELEMENT) {
        op->gap = "a vector type that Zve32 does not have";
    }
    return !op->gap;
}

static void configure(tw_rvv_op *op) {
    tw_hart *hart = &op->own->base.hart;
    uint32_t *csrs = op->own->extensions.csrs;
    const uint32_t word = op->at->imm;
    const bool is_immediate = word >> 30 == 3;
    const uint32_t type = word >> 30 == 2 ? hart->x[op->vs2] : tw_bits(word, 20, is_immediate ? 10 : 11);
    const uint32_t wanted = is_immediate ? op->vs1 : op->vs1 ? op->scalar : op->vd ? UINT32_MAX : csrs[TW_CSR_VL];
    if (adopt_type(op, type)) {
        csrs[TW_CSR_VTYPE] = type;
        csrs[TW_CSR_VL] = tw_min(wanted, op->capacity);
        tw_hart_deliver(hart, op->at, csrs[TW_CSR_VL], (tw_tag){0}, 1);
    }
}

typedef struct {
    uint32_t mode, bits, index_bits;
    uint32_t fields, field_registers; /* of a segment */
} vector_access;

/* Whole registers and masks have a length of their own. */
static vector_access plan_access(tw_rvv_op *op) {
    const uint32_t word = op->at->imm;
    const uint32_t named_bits = op->form ? 8U << (op->form - 4) : 8;
    vector_access access = {.mode = tw_bits(word, 26, 2), .bits = named_bits, .fields = (word >> 29) + 1};
    const uint32_t kind = access.mode == UNIT_STRIDE ? op->vs2 : ELEMENTS;
    if (access.mode % 2) {
        access.index_bits = named_bits;
        access.bits = op->bits;
        tw_rvv_is_group(op, op->vs2, named_bits);
    } else if (kind == WHOLE_REGISTERS) {
        op->length = op->capacity = access.fields * REGISTER_BITS / named_bits;
        access.fields = 1;
    } else if (kind == MASK) {
        op->length = tw_divide_up(op->length, 8);
        op->capacity = TW_RVV_REGISTER_BYTES;
    }
    access.field_registers = registers_for(op, access.bits);
    tw_rvv_is_group(op, op->vd, access.bits);
    require(op, !tw_bits(word, 28, 1) && access.fields * access.field_registers <= LARGEST_GROUP &&
                    op->vd + access.fields * access.field_registers <= 32 &&
                    (kind == ELEMENTS || kind == WHOLE_REGISTERS || kind == MASK || kind == UNTIL_FAULT));
    return access;
}

static tw_step_result move(tw_rvv_op *op, bool writes) {
    tw_hart *hart = &op->own->base.hart;
    const vector_access access = plan_access(op);
    const uint32_t bytes = access.bits / 8;
    const uint32_t stride = access.mode == STRIDED ? hart->x[op->vs2] : access.fields * bytes;
    uint32_t *done = &op->own->extensions.accesses_done;
    for (; !op->gap && *done < op->length * access.fields; ++*done) {
        const uint32_t index = *done / access.fields;
        const uint32_t field = *done % access.fields;
        if (!tw_rvv_is_active(op, index)) {
            continue;
        }
        const uint32_t reg = op->vd + field * access.field_registers;
        const uint32_t offset = access.index_bits ? tw_rvv_get(op, op->vs2, index, access.index_bits) : index * stride;
        uint32_t value = tw_rvv_get(op, reg, index, access.bits);
        const tw_step_result result =
            tw_extension_access(hart, op->scalar + offset + field * bytes, bytes, writes, &value);
        if (result != TW_STEP_DONE) {
            return result;
        }
        tw_rvv_put(op, reg, index, access.bits, value);
    }
    *done = 0;
    return TW_STEP_DONE;
}

static tw_step_result run(tw_rvv_op *op, uint32_t major) {
    const tw_extension_state *state = &op->own->extensions;
    if (major == TW_MAJOR_OP_V && op->form == RVV_CONFIGURES) {
        configure(op);
        return TW_STEP_DONE;
    }
    if (!adopt_type(op, state->csrs[TW_CSR_VTYPE]) || !require(op, op->length <= op->capacity)) {
        return TW_STEP_HALTS;
    }
    memcpy(op->old, state->v, sizeof op->old);
    if (major != TW_MAJOR_OP_V) {
        return move(op, major == TW_MAJOR_STORE_FP);
    }
    if (op->form == RVV_IVI) {
        op->scalar = (uint32_t)tw_rvv_signed(op->vs1, 5);
    } else if (op->form == RVV_FVF) {
        op->scalar = state->f[op->vs1];
    }
    op->own->base.state.cycle += registers_for(op, op->bits) * TW_COST_RISCV_VECTOR_REGISTER;
    require(op, tw_rvv_permute(op) || tw_rvv_compute(op));
    return TW_STEP_DONE;
}

tw_step_result tw_run_rvv(tw_hw_processor *own, const tw_instruction *at) {
    tw_processor *p = &own->base;
    const uint32_t word = at->imm;
    if (p->state.kind != TW_PACK) {
        TW_RAISE(p, ILLEGAL_INSTRUCTION, "0x%08X: only TRISC2, the pack thread, has RISC-V's vector extension", word);
        return TW_STEP_HALTS;
    }
    tw_rvv_op op = {.own = own,
                    .at = at,
                    .vd = tw_bits(word, 7, 5),
                    .vs1 = tw_bits(word, 15, 5),
                    .vs2 = tw_bits(word, 20, 5),
                    .funct6 = word >> 26,
                    .form = (tw_rvv_form)tw_bits(word, 12, 3),
                    .is_masked = !tw_bits(word, 25, 1),
                    .length = own->extensions.csrs[TW_CSR_VL],
                    .scalar = p->hart.x[tw_bits(word, 15, 5)]};
    p->state.cycle = tw_max64(p->state.cycle, p->hart.all_ready);
    const tw_step_result result = run(&op, word & 0x7F);
    if (op.gap) {
        TW_RAISE(p, NOT_MODELLED, "0x%08X, %s, is not modelled", word, op.gap);
        return TW_STEP_HALTS;
    }
    return result;
}
