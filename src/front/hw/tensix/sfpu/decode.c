#include "front/hw/tensix/sfpu/decode.h"

#define ALL 0xFFFF
#define MODE(mode) (1 << (mode))
/* The modes in which a bit is set. */
#define BIT_0 0xAAAA
#define BIT_1 0xCCCC
#define BIT_2 0xF0F0
#define BIT_3 0xFF00
#define NOT(modes) (ALL ^ (modes))

#define ROW(opcode, sub_unit, ...) [TW_##opcode] = {.name = #opcode, .unit = TW_SFPU_##sub_unit, __VA_ARGS__}
#define UNARY .sees_c = ALL, .writes_vd = ALL
#define THREE_OPERANDS UNARY, .has_vb = ALL, .sees_b = ALL, .special = BIT_2 | BIT_3
#define ACROSS_LANES (MODE(2) | MODE(3) | MODE(4))

const tw_sfpu_instruction tw_sfpu_instructions[TW_SFPU_OPCODES] = {
    ROW(SFPLOAD, LOAD, .layout = TW_SFPU_VD_FIRST, .writes_vd = ALL),
    ROW(SFPLOADI, LOAD, .layout = TW_SFPU_VD_FIRST, .writes_vd = ALL, .special = ALL),
    ROW(SFPLOADMACRO, LOAD, .layout = TW_SFPU_VD_FIRST),
    ROW(SFPNOP, LOAD, .special = ALL),
    ROW(SFPSTORE, STORE, .layout = TW_SFPU_VD_FIRST, .sees_c = ALL),

    ROW(SFPMAD, MAD, THREE_OPERANDS),
    ROW(SFPADD, MAD, THREE_OPERANDS),
    ROW(SFPMUL, MAD, THREE_OPERANDS),
    ROW(SFPMUL24, MAD, THREE_OPERANDS),
    ROW(SFPADDI, MAD, .layout = TW_SFPU_IMMEDIATE_16, UNARY, .special = BIT_3),
    ROW(SFPMULI, MAD, .layout = TW_SFPU_IMMEDIATE_16, UNARY, .special = BIT_3),
    ROW(SFPLUT, MAD, .layout = TW_SFPU_VD_FIRST, .writes_vd = ALL, .special = BIT_3),
    ROW(SFPLUTFP32, MAD, .writes_vd = ALL, .special = BIT_3),

    ROW(SFPSTOCHRND, ROUND, UNARY, .has_vb = ALL, .sees_b = ALL, .special = ALL),
    ROW(SFPSHFT2, ROUND, .has_vb = ALL, .sees_c = 0xFFE0, .sees_d = 0xFFE0, .writes_vd = 0xFFF8,
        .special = MODE(0) | MODE(1) | MODE(2), .blocks = ACROSS_LANES),

    ROW(SFPABS, SIMPLE, UNARY),
    ROW(SFPNOT, SIMPLE, UNARY),
    ROW(SFPCAST, SIMPLE, UNARY),
    ROW(SFPDIVP2, SIMPLE, UNARY),
    ROW(SFPEXMAN, SIMPLE, UNARY),
    ROW(SFPSHFT, SIMPLE, UNARY),
    ROW(SFPEXEXP, SIMPLE, UNARY, .special = BIT_1 | BIT_3),
    ROW(SFPLZ, SIMPLE, UNARY, .special = BIT_1 | BIT_3),
    ROW(SFPIADD, SIMPLE, UNARY, .special = NOT(BIT_2) | BIT_3),
    ROW(SFPMOV, SIMPLE, .sees_c = NOT(BIT_3), .writes_vd = ALL, .special = BIT_3),
    ROW(SFPARECIP, SIMPLE, UNARY, .has_vb = ALL, .sees_b = MODE(1)),
    ROW(SFPAND, SIMPLE, UNARY, .has_vb = BIT_0, .sees_d = ALL),
    ROW(SFPOR, SIMPLE, UNARY, .has_vb = BIT_0, .sees_d = ALL),
    ROW(SFPXOR, SIMPLE, UNARY, .sees_d = ALL),
    ROW(SFPSETEXP, SIMPLE, UNARY, .sees_d = NOT(BIT_0)),
    ROW(SFPSETMAN, SIMPLE, UNARY, .sees_d = NOT(BIT_0)),
    ROW(SFPSETSGN, SIMPLE, UNARY, .sees_d = NOT(BIT_0)),
    ROW(SFPLE, SIMPLE, .sees_c = ALL, .sees_d = ALL, .writes_vd = BIT_3, .special = BIT_0 | BIT_1),
    ROW(SFPGT, SIMPLE, .sees_c = ALL, .sees_d = ALL, .writes_vd = BIT_3, .special = BIT_0 | BIT_1),
    ROW(SFPSWAP, SIMPLE, .sees_c = MODE(0), .sees_d = MODE(0), .writes_vd = ALL, .special = ALL, .blocks = ALL),
    ROW(SFPTRANSP, SIMPLE, .special = ALL),
    ROW(SFPSETCC, SIMPLE, .sees_c = NOT(BIT_0 | BIT_3), .special = ALL),
    ROW(SFPENCC, SIMPLE, .special = ALL),
    ROW(SFPCOMPC, SIMPLE, .special = ALL),
    ROW(SFPPUSHC, SIMPLE, .special = ALL),
    ROW(SFPPOPC, SIMPLE, .special = ALL),
    ROW(SFPCONFIG, SIMPLE, .layout = TW_SFPU_IMMEDIATE_16, .special = ALL),
};

static uint32_t bit_if(uint32_t modes, const tw_sfpu_op *op, uint32_t lreg) {
    return (uint32_t)tw_sfpu_in_modes(modes, op) << lreg;
}

/* What the multiplier reads besides VB and VC. */
static uint32_t multiplier_reads(const tw_sfpu_op *op) {
    const uint32_t index = op->mode & TW_SFPU_INDIRECT_VD ? 1U << TW_LREG_INDEX : 0;
    if (tw_sfpu_has_va(op)) {
        return op->mode & TW_SFPU_INDIRECT_VA ? TW_SFPU_ALL_LREGS : 1U << op->a | index;
    }
    return (op->kind == TW_SFPLUT ? 0x0F : op->kind == TW_SFPLUTFP32 ? 0x7F : 0) | index;
}

uint32_t tw_sfpu_noticed_reads(const tw_sfpu_op *op) {
    const tw_sfpu_instruction *instruction = &tw_sfpu_instructions[op->kind];
    if (tw_sfpu_in_modes(instruction->blocks, op) && op->kind == TW_SFPSHFT2) {
        return 0;
    }
    return (instruction->unit == TW_SFPU_MAD ? multiplier_reads(op) : tw_sfpu_moved_registers(op)) |
           bit_if(instruction->sees_b, op, op->b) | bit_if(instruction->sees_c, op, op->c) |
           bit_if(instruction->sees_d, op, op->d);
}
