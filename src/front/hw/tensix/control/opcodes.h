/* The instructions, but for the vector unit's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "front/hw/tensix/sfpu/sfpu.h"

/* The bits of a wait's block mask that hold each unit's instructions. A NOP is held only by the full mask. */
enum {
    TW_HELD_MISC = 0x001,
    TW_HELD_SYNC = 0x002,
    TW_HELD_PACK = 0x005,
    TW_HELD_UNPACK = 0x009,
    TW_HELD_MOVER = 0x011,
    TW_HELD_SCALAR = 0x021,
    TW_HELD_MATRIX = 0x040,
    TW_HELD_CONFIG = 0x080,
    TW_HELD_VECTOR = 0x100,
    TW_HELD_WAIT = 0x1FF,
    TW_HELD_NOP = 0x200,
};

/* X(NAME, opcode, unit, handler, the operand bits that have a meaning) */
#define TW_OPCODES(X)                                     \
    X(MOP, 0x01, NOP, misplaced, 0xFFFFFF)                \
    X(NOP, 0x02, NOP, nothing, 0xFFFFFF)                  \
    X(MOP_CFG, 0x03, NOP, misplaced, 0xFFFFFF)            \
    X(REPLAY, 0x04, NOP, misplaced, 0xFFFFFF)             \
    X(RESOURCEDECL, 0x05, NOP, nothing, 0xFFFFFF)         \
    X(MOVD2A, 0x08, MATRIX, dest_to_src, 0xFFE3FF)        \
    X(MOVDBGA2D, 0x09, MATRIX, src_to_dest, 0xFFE3FF)     \
    X(MOVD2B, 0x0A, MATRIX, dest_to_src, 0xFFE3FF)        \
    X(MOVB2A, 0x0B, MATRIX, b_to_a, 0x7FE03F)             \
    X(MOVDBGB2D, 0x0C, MATRIX, unmodelled, 0xFFFFFF)      \
    X(ZEROACC, 0x10, MATRIX, zero_dest, 0x1FC3FF)         \
    X(ZEROSRC, 0x11, MATRIX, zero_src, 0x00001F)          \
    X(MOVA2D, 0x12, MATRIX, src_to_dest, 0xFFE3FF)        \
    X(MOVB2D, 0x13, MATRIX, src_to_dest, 0xFFFBFF)        \
    X(TRNSPSRCA, 0x14, MATRIX, unmodelled, 0xFFFFFF)      \
    X(RAREB, 0x15, MATRIX, unmodelled, 0xFFFFFF)          \
    X(TRNSPSRCB, 0x16, MATRIX, transpose_b, 0x000000)     \
    X(SHIFTXA, 0x17, MATRIX, unmodelled, 0xFFFFFF)        \
    X(SHIFTXB, 0x18, MATRIX, shift_b, 0x01C43F)           \
    X(SETASHRMH0, 0x1A, MATRIX, unmodelled, 0xFFFFFF)     \
    X(SETASHRMH1, 0x1B, MATRIX, unmodelled, 0xFFFFFF)     \
    X(SETASHRMV, 0x1C, MATRIX, unmodelled, 0xFFFFFF)      \
    X(SETPKEDGOF, 0x1D, MATRIX, unmodelled, 0xFFFFFF)     \
    X(SETASHRMH, 0x1E, MATRIX, unmodelled, 0xFFFFFF)      \
    X(CLREXPHIST, 0x21, MATRIX, nothing, 0x000000)        \
    X(CONV3S1, 0x22, MATRIX, unmodelled, 0xFFFFFF)        \
    X(CONV3S2, 0x23, MATRIX, unmodelled, 0xFFFFFF)        \
    X(MPOOL3S1, 0x24, MATRIX, unmodelled, 0xFFFFFF)       \
    X(APOOL3S1, 0x25, MATRIX, unmodelled, 0xFFFFFF)       \
    X(MVMUL, 0x26, MATRIX, matmul, 0xC9C3FF)              \
    X(ELWMUL, 0x27, MATRIX, elementwise, 0xF9C3FF)        \
    X(ELWADD, 0x28, MATRIX, elementwise, 0xF9C3FF)        \
    X(DOTPV, 0x29, MATRIX, matmul, 0xC1C3FF)              \
    X(ELWSUB, 0x30, MATRIX, elementwise, 0xF9C3FF)        \
    X(MPOOL3S2, 0x31, MATRIX, unmodelled, 0xFFFFFF)       \
    X(APOOL3S2, 0x32, MATRIX, unmodelled, 0xFFFFFF)       \
    X(GMPOOL, 0x33, MATRIX, max_pool, 0xCBC3FF)           \
    X(GAPOOL, 0x34, MATRIX, matmul, 0xCB83FF)             \
    X(GATESRCRST, 0x35, MATRIX, nothing, 0x000003)        \
    X(CLEARDVALID, 0x36, MATRIX, clear_valid, 0xC00003)   \
    X(SETRWC, 0x37, MATRIX, set_rwc, 0xFFFFCF)            \
    X(INCRWC, 0x38, MATRIX, step_rwc, 0x1FFFC0)           \
    X(SETIBRWC, 0x39, MATRIX, unmodelled, 0xFFFFFF)       \
    X(MFCONV3S1, 0x3A, MATRIX, unmodelled, 0xFFFFFF)      \
    X(XMOV, 0x40, MOVER, mover, 0x000000)                 \
    X(PACR, 0x41, PACK, pack, 0x7FFF9F)                   \
    X(UNPACR, 0x42, UNPACK, unpack, 0xFFBFFF)             \
    X(UNPACR_NOP, 0x43, UNPACK, unpack_nop, 0xBF71FF)     \
    X(RSTDMA, 0x44, MISC, unmodelled, 0xFFFFFF)           \
    X(SETDMAREG, 0x45, SCALAR, set_gpr, 0xFFFFFF)         \
    X(FLUSHDMA, 0x46, SCALAR, flush, 0x00000F)            \
    X(REG2FLOP, 0x48, SCALAR, unmodelled, 0xFFFFFF)       \
    X(LOADIND, 0x49, SCALAR, indirect, 0xDFFFFF)          \
    X(PACR_SETREG, 0x4A, PACK, unmodelled, 0xFFFFFF)      \
    X(TBUFCMD, 0x4B, MISC, unmodelled, 0xFFFFFF)          \
    X(SETADC, 0x50, MISC, set_adc, 0xFFFFFF)              \
    X(SETADCXY, 0x51, MISC, adc_pairs, 0xEFFFCF)          \
    X(INCADCXY, 0x52, MISC, adc_pairs, 0xEFFFC0)          \
    X(ADDRCRXY, 0x53, MISC, adc_pairs, 0xEFFFCF)          \
    X(SETADCZW, 0x54, MISC, adc_pairs, 0xEFFFCF)          \
    X(INCADCZW, 0x55, MISC, adc_pairs, 0xEFFFC0)          \
    X(ADDRCRZW, 0x56, MISC, adc_pairs, 0xEFFFCF)          \
    X(SETDVALID, 0x57, MISC, set_valid, 0x000003)         \
    X(ADDDMAREG, 0x58, SCALAR, calculate, 0x83FFFF)       \
    X(SUBDMAREG, 0x59, SCALAR, calculate, 0x83FFFF)       \
    X(MULDMAREG, 0x5A, SCALAR, calculate, 0x83FFFF)       \
    X(BITWOPDMAREG, 0x5B, SCALAR, calculate, 0x8FFFFF)    \
    X(SHIFTDMAREG, 0x5C, SCALAR, calculate, 0x87FFFF)     \
    X(CMPDMAREG, 0x5D, SCALAR, calculate, 0x8FFFFF)       \
    X(SETADCXX, 0x5E, MISC, set_x_range, 0xEFFFFF)        \
    X(DMANOP, 0x60, SCALAR, nothing, 0x000000)            \
    X(ATINCGET, 0x61, SCALAR, atomic, 0x07FFFF)           \
    X(ATINCGETPTR, 0x62, SCALAR, atomic, 0x7FFFFF)        \
    X(ATSWAP, 0x63, SCALAR, swap, 0x7FCFFF)               \
    X(ATCAS, 0x64, SCALAR, atomic, 0x3FF03F)              \
    X(STOREIND, 0x66, SCALAR, indirect, 0xFFFFFF)         \
    X(STOREREG, 0x67, SCALAR, register, 0xFFFFFF)         \
    X(LOADREG, 0x68, SCALAR, register, 0xFFFFFF)          \
    X(ATGETM, 0xA0, SYNC, mutex, 0x00FFFF)                \
    X(ATRELM, 0xA1, SYNC, mutex, 0x00FFFF)                \
    X(STALLWAIT, 0xA2, WAIT, wait, 0xFF9FFF)              \
    X(SEMINIT, 0xA3, SYNC, semaphores, 0xFF03FC)          \
    X(SEMPOST, 0xA4, SYNC, semaphores, 0x0003FC)          \
    X(SEMGET, 0xA5, SYNC, semaphores, 0x0003FC)           \
    X(SEMWAIT, 0xA6, WAIT, wait, 0xFF83FF)                \
    X(STREAMWAIT, 0xA7, WAIT, unmodelled, 0xFFFFFF)       \
    X(WRCFG, 0xB0, CONFIG, write_config, 0x3F87FF)        \
    X(RDCFG, 0xB1, CONFIG, read_config, 0x3F07FF)         \
    X(SETC16, 0xB2, CONFIG, thread_config, 0xFFFFFF)      \
    X(RMWCIB0, 0xB3, CONFIG, config_byte, 0xFFFFFF)       \
    X(RMWCIB1, 0xB4, CONFIG, config_byte, 0xFFFFFF)       \
    X(RMWCIB2, 0xB5, CONFIG, config_byte, 0xFFFFFF)       \
    X(RMWCIB3, 0xB6, CONFIG, config_byte, 0xFFFFFF)       \
    X(STREAMWRCFG, 0xB7, CONFIG, stream_config, 0x7FFFFF) \
    X(CFGSHIFTMASK, 0xB8, CONFIG, mix_config, 0xFFFFFF)

#define TW_OPCODE_ENUMERATOR(name, opcode, unit, handler, operands) TW_OP_##name = (opcode),
enum { TW_OPCODES(TW_OPCODE_ENUMERATOR) };
#undef TW_OPCODE_ENUMERATOR

static inline uint32_t opcode_of(uint32_t instruction) { return instruction >> 24; }

/* The vector unit's instructions, and those that only pass time or step the row counters. */
static inline bool tw_may_join_routine(uint32_t instruction) {
    const uint32_t opcode = opcode_of(instruction);
    return tw_sfpu_has_opcode(opcode) || opcode == TW_OP_INCRWC || opcode == TW_OP_NOP ||
           instruction >> 22 == TW_OP_SETRWC << 2;
}

struct tw_coprocessor;
struct tw_thread;

/* Executes an instruction at the thread's `cycle` or later, and leaves that at the last cycle for which it holds the
 * thread. False if it is refused, or must wait: it has then changed nothing, and is tried again. */
typedef bool tw_handler(struct tw_coprocessor *c, struct tw_thread *thread, uint32_t instruction);

#define TW_OPCODE_HANDLER(name, opcode, unit, handler, operands) tw_handler tw_issue_##handler;
TW_OPCODES(TW_OPCODE_HANDLER) /* NOLINT(readability-redundant-declaration): opcodes share handlers */
#undef TW_OPCODE_HANDLER
tw_handler tw_issue_vector;

const char *tw_opcode_name(uint32_t instruction);
