/* The SFPU's instruction set: encodings, sub-units, and the registers that each instruction touches. */
#pragma once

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

static inline bool tw_sfpu_in_modes(uint32_t modes, tw_sfpu_op op) { return modes >> op.mode & 1; }

/* The word's opcode must be the SFPU's. */
static inline tw_sfpu_op tw_sfpu_decode(uint32_t word) {
    const uint32_t kind = (word >> 24) - TW_SFPU_FIRST_OPCODE;
    const tw_sfpu_instruction *instruction = &tw_sfpu_instructions[kind];
    const bool vd_first = instruction->layout == TW_SFPU_VD_FIRST;
    const bool has_vc = instruction->layout == TW_SFPU_IMMEDIATE_12;
    const uint32_t mode = (vd_first ? word >> 16 : word) & 15;
    const uint32_t vd = (vd_first ? word >> 20 : word >> 4) & 15;
    const uint32_t immediate = has_vc ? word >> 12 & 0xFFF : vd_first ? word : word >> 8;
    return (tw_sfpu_op){.kind = (uint8_t)kind,
                        .mode = (uint8_t)mode,
                        .d = (uint8_t)vd,
                        .a = word >> 16 & 15,
                        .b = (uint8_t)(instruction->has_vb >> mode & 1 ? word >> 12 & 15 : vd),
                        .c = (uint8_t)(has_vc ? word >> 8 & 15 : vd),
                        .immediate = (uint16_t)immediate};
}

static inline bool tw_sfpu_has_va(tw_sfpu_op op) {
    return op.kind == TW_SFPMAD || op.kind == TW_SFPADD || op.kind == TW_SFPMUL || op.kind == TW_SFPMUL24;
}

/* The SFPSHFT2 modes that move LReg 0 to 3 along. */
static inline bool tw_sfpu_shifts_registers(tw_sfpu_op op) { return op.kind == TW_SFPSHFT2 && op.mode <= 2; }

/* Sets of registers, for a decoded instruction. The first has the faults of the card's stalling logic; the second may
 * name too many. */
uint32_t tw_sfpu_noticed_reads(tw_sfpu_op op);
uint32_t tw_sfpu_reads(tw_sfpu_op op);
uint32_t tw_sfpu_writes(tw_sfpu_op op);
