/* One instruction of RISC-V's vector extension, as TRISC2 has it: Zve32f with registers of 128 bits, and with no
 * division or square root. Elements that are masked off, or lie beyond the length, are always left as they were. */
#pragma once

#include "front/hw/state.h"

/* An arithmetic instruction's funct3: its table of operations, and where its second operand comes from. */
typedef enum { RVV_IVV, RVV_FVV, RVV_MVV, RVV_IVI, RVV_IVX, RVV_FVF, RVV_MVX, RVV_CONFIGURES } tw_rvv_form;

typedef struct {
    tw_hw_processor *own;
    const tw_instruction *at;
    uint32_t vd, vs1, vs2, funct6;
    tw_rvv_form form;
    bool is_masked;
    uint32_t bits;             /* of an element: SEW */
    uint32_t length, capacity; /* vl and VLMAX */
    uint32_t scalar;           /* x[rs1], f[rs1], or the immediate with its sign */
    const char *gap;           /* what has turned out not to be modelled */
    uint8_t old[TW_RVV_BYTES]; /* all is read from here, so that a result may overlap its sources */
} tw_rvv_op;

#define TW_RVV_RESERVED "a vector instruction that is reserved, or that TRISC2 does not have"

static inline bool tw_rvv_has_vs1(const tw_rvv_op *op) { return op->form <= RVV_MVV; }
static inline bool tw_rvv_bit(const tw_rvv_op *op, uint32_t reg, uint32_t index) {
    return op->old[reg * TW_RVV_REGISTER_BYTES + index / 8] >> index % 8 & 1;
}
static inline bool tw_rvv_is_active(const tw_rvv_op *op, uint32_t index) {
    return !op->is_masked || tw_rvv_bit(op, 0, index);
}
static inline int64_t tw_rvv_signed(uint32_t element, uint32_t bits) {
    return (int32_t)(element << (32 - bits) % 32) >> (32 - bits) % 32;
}

/* Whether `capacity` elements of `bits` make a valid group of registers from `reg`. If not, it sets `gap`. */
bool tw_rvv_is_group(tw_rvv_op *op, uint32_t reg, uint32_t bits);
/* An element that the registers do not hold sets `gap`. */
uint32_t tw_rvv_get(tw_rvv_op *op, uint32_t reg, uint32_t index, uint32_t bits);
void tw_rvv_put(tw_rvv_op *op, uint32_t reg, uint32_t index, uint32_t bits, uint32_t value);
void tw_rvv_put_bit(tw_rvv_op *op, uint32_t index, bool value);

/* Each is false, and does nothing, if the instruction is none of its own. */
bool tw_rvv_compute(tw_rvv_op *op);
bool tw_rvv_permute(tw_rvv_op *op);
