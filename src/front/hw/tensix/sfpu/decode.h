/* The SFPU's instruction set: encodings, sub-units, and the registers that each instruction touches. */
#pragma once

#include <string.h>

#include "front/hw/tensix/sfpu/sfpu.h"

typedef enum {
    TW_SFPU_IMMEDIATE_12, /* immediate 23:12, whose low bits may name VA and VB; VC 11:8; VD 7:4; mode 3:0 */
    TW_SFPU_IMMEDIATE_16, /* immediate 23:8; VD, which is also VC, 7:4; mode 3:0 */
    TW_SFPU_VD_FIRST      /* VD, which is also VC, 23:20; mode 19:16; immediate 15:0 */
} tw_sfpu_layout;

/* Each uint16_t has a bit for each of the sixteen modes. */
typedef struct {
    const char *name;
    uint8_t layout, unit;
    uint16_t has_vb;                 /* otherwise the second operand is VD */
    uint16_t sees_b, sees_c, sees_d; /* the reads that the stall after a multiply-add notices */
    uint16_t writes_vd;
    uint16_t special; /* it has an effect on the control side, or needs a change before the datapath can run it */
    uint16_t blocks;  /* only SFPNOP can be issued in the next cycle */
} tw_sfpu_instruction;

extern const tw_sfpu_instruction tw_sfpu_instructions[TW_SFPU_OPCODES];

/* Bits of the mode that the multiplier's instructions share. */
enum { TW_SFPU_INDIRECT_VA = 4, TW_SFPU_INDIRECT_VD = 8 };

enum { TW_SFPU_ALL_LREGS = 0xFF };

static inline bool tw_sfpu_in_modes(uint32_t modes, const tw_sfpu_op *op) { return modes >> op->mode & 1; }

/* Fills an op with one store. A copy of it would have to wait for several narrow ones to reach the cache. */
static inline void tw_sfpu_set_op(tw_sfpu_op *op, uint64_t kind, uint64_t mode, uint64_t d, uint64_t a, uint64_t b,
                                  uint64_t c, uint64_t immediate) {
    const uint64_t fields = kind | mode << 8 | d << 16 | a << 24 | b << 32 | c << 40 | immediate << 48;
    memcpy(op, &fields, sizeof *op);
}

/* The word's opcode must be the SFPU's. Without a place, a load or a store keeps its own address and format. */
static inline void tw_sfpu_decode(uint32_t word, const tw_sfpu_place *place, tw_sfpu_op *op) {
    const uint32_t kind = (word >> 24) - TW_SFPU_FIRST_OPCODE;
    const tw_sfpu_instruction *instruction = &tw_sfpu_instructions[kind];
    if (instruction->layout == TW_SFPU_VD_FIRST) {
        const uint32_t vd = word >> 20 & 15;
        const uint32_t mode = word >> 16 & 15;
        const bool is_placed = place && tw_sfpu_addresses_dest(word >> 24);
        tw_sfpu_set_op(op, kind, is_placed && mode == TW_SFPU_IMPLIED ? place->implied_format : mode, vd, 0, vd, vd,
                       is_placed ? place->address % TW_DEST_ROWS : word);
        return;
    }
    const bool has_vc = instruction->layout == TW_SFPU_IMMEDIATE_12;
    const uint32_t vd = word >> 4 & 15;
    tw_sfpu_set_op(op, kind, word & 15, vd, word >> 16 & 15,
                   instruction->has_vb >> (word & 15) & 1 ? word >> 12 & 15 : vd, has_vc ? word >> 8 & 15 : vd,
                   has_vc ? word >> 12 & 0xFFF : word >> 8);
}

static inline bool tw_sfpu_has_va(const tw_sfpu_op *op) {
    return op->kind == TW_SFPMAD || op->kind == TW_SFPADD || op->kind == TW_SFPMUL || op->kind == TW_SFPMUL24;
}

/* The registers that the stall after a multiply-add takes an instruction to read, with the card's faults. */
uint32_t tw_sfpu_noticed_reads(const tw_sfpu_op *op);

/* The registers that an instruction other than a multiply-add reads and writes without naming them. */
static inline uint32_t tw_sfpu_moved_registers(const tw_sfpu_op *op) {
    return op->kind == TW_SFPTRANSP ? TW_SFPU_ALL_LREGS : op->kind == TW_SFPSHFT2 && op->mode <= 2 ? 0x0F : 0;
}

/* Completes a step from its op. A multiply-add's reads do not matter, as it runs first in its cycle. */
static inline void tw_sfpu_find_registers(tw_sfpu_step *step) {
    const tw_sfpu_op *op = &step->op;
    const uint32_t moved = tw_sfpu_moved_registers(op);
    const uint32_t named = (uint32_t)tw_sfpu_in_modes(tw_sfpu_instructions[op->kind].writes_vd, op) << op->d |
                           (uint32_t)(op->kind == TW_SFPSWAP) << op->c;
    step->reads = op->kind == TW_SFPNOP ? 0 : op->kind == TW_SFPCONFIG ? 1 : moved | 1U << op->b | 1U << op->c;
    step->writes = moved | (named & (TW_SFPU_ALL_LREGS | 1U << TW_LREG_MACRO));
}
