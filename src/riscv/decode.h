/* RV32IM with Zaamo, Zba and Zbb, decoded once into a form that is quick to run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "riscv/translation.h"

/* Operations on two values: X(NAME, the result from a and b). Each has a form NAME_I whose b is the immediate. */
#define TW_ARITHMETIC(X)                       \
    X(ADD, a + b)                              \
    X(SUB, a - b)                              \
    X(AND, (a & b))                            \
    X(OR, a | b)                               \
    X(XOR, a ^ b)                              \
    X(SLL, a << (b & 31))                      \
    X(SRL, a >> (b & 31))                      \
    X(SRA, (uint32_t)((int32_t)a >> (b & 31))) \
    X(SLT, (int32_t)a < (int32_t)b)            \
    X(SLTU, a < b)                             \
    X(SH1ADD, (a << 1) + b)                    \
    X(SH2ADD, (a << 2) + b)                    \
    X(SH3ADD, (a << 3) + b)                    \
    X(ANDN, a & ~b)                            \
    X(ORN, a | ~b)                             \
    X(XNOR, ~(a ^ b))                          \
    X(MIN, (int32_t)a < (int32_t)b ? a : b)    \
    X(MAX, (int32_t)a > (int32_t)b ? a : b)    \
    X(MINU, a < b ? a : b)                     \
    X(MAXU, a > b ? a : b)                     \
    X(ROL, a << (b & 31) | a >> (-b & 31))     \
    X(ROR, a >> (b & 31) | a << (-b & 31))     \
    X(PACK, (a & 0xFFFF) | b << 16)            \
    X(REVERSE, tw_reverse(a, b))               \
    X(UNARY, tw_unary_result((tw_unary)b, a))

#define TW_MULTIPLIES(X)                                          \
    X(MUL, (a * b))                                               \
    X(MULH, (uint32_t)((int64_t)(int32_t)a * (int32_t)b >> 32))   \
    X(MULHSU, (uint32_t)((int64_t)(int32_t)a * (int64_t)b >> 32)) \
    X(MULHU, (uint32_t)((uint64_t)a * b >> 32))

/* The divisor is not 0. Widening takes care of INT32_MIN / -1. X(NAME, result, result for a divisor of 0, is signed) */
#define TW_DIVIDES(X)                                                      \
    X(DIV, (uint32_t)((int64_t)(int32_t)a / (int32_t)b), UINT32_MAX, true) \
    X(DIVU, a / b, UINT32_MAX, false)                                      \
    X(REM, (uint32_t)((int64_t)(int32_t)a % (int32_t)b), a, true)          \
    X(REMU, a % b, a, false)

#define TW_BRANCHES(X)               \
    X(BEQ, a == b)                   \
    X(BNE, a != b)                   \
    X(BLT, (int32_t)a < (int32_t)b)  \
    X(BGE, (int32_t)a >= (int32_t)b) \
    X(BLTU, a < b)                   \
    X(BGEU, a >= b)

#define TW_LOADS(X) X(LB, int8_t) X(LH, int16_t) X(LW, uint32_t) X(LBU, uint8_t) X(LHU, uint16_t)
#define TW_STORES(X) X(SB, uint8_t) X(SH, uint16_t) X(SW, uint32_t)

#define TW_OTHER_OPCODES(X)                                                                                  \
    X(ILLEGAL)  /* imm is the word */                                                                        \
    X(JUMP)     /* jal that links nothing */                                                                 \
    X(STAY)     /* a jump to itself */                                                                       \
    X(JAL)      /* a call */                                                                                 \
    X(JALR)     /* a call, a return, a computed jump, or a jump out of this code */                          \
    X(MOVE_SP)  /* sp = rs1 + rs2 + imm, which may overflow the stack */                                     \
    X(LOWER_SP) /* sp = rs1 - rs2 */                                                                         \
    X(ATOMIC)   /* a word of Zaamo; imm is its tw_atomic */                                                  \
    X(FENCE)                                                                                                 \
    X(CYCLES)      /* a read of the cycle counter, shifted right by imm */                                   \
    X(ECALL)       /* two words: `addi x0, x0, imm`, which gives the ecall's number, and the ecall itself */ \
    X(HINT)        /* custom-0, with funct3 in imm: it takes no time, and only a checked hart heeds it */    \
    X(ADD_BASE)    /* auipc in code that may be given any base */                                            \
    X(EXTENSION)   /* left to the environment; imm is the word */                                            \
    X(UNDECODED)   /* see reachable.h */                                                                     \
    X(COPROCESSOR) /* a word whose low two bits are not 11; imm is the word */

#define TW_OPCODE(name, ...) TW_OP_##name,
#define TW_PLAIN_OPCODE(name) TW_OP_##name,
#define TW_OPCODE_PAIR(name, ...) TW_OP_##name, TW_OP_##name##_I,
typedef enum {
    /* clang-format off */
    TW_OTHER_OPCODES(TW_PLAIN_OPCODE)
    TW_ARITHMETIC(TW_OPCODE_PAIR)
    TW_MULTIPLIES(TW_OPCODE)
    TW_DIVIDES(TW_OPCODE)
    TW_BRANCHES(TW_OPCODE)
    TW_LOADS(TW_OPCODE)
    TW_STORES(TW_OPCODE)
    /* clang-format on */
} tw_opcode;
#undef TW_OPCODE
#undef TW_PLAIN_OPCODE
#undef TW_OPCODE_PAIR

typedef enum { TW_CLZ, TW_CTZ, TW_CPOP, TW_SEXT_B, TW_SEXT_H, TW_ORC_B, TW_REV8 } tw_unary;

/* Each bit of `stages` swaps neighbouring groups of as many bits as it is worth. */
static inline uint32_t tw_reverse(uint32_t a, uint32_t stages) {
    for (uint32_t width = 1; width < 32; width *= 2) {
        const uint32_t lower = UINT32_MAX / ((1U << width) + 1);
        a = stages & width ? (a & lower) << width | (a >> width & lower) : a;
    }
    return a;
}

static inline uint32_t tw_unary_result(tw_unary operation, uint32_t a) {
    switch (operation) {
    case TW_CLZ:
        return a ? (uint32_t)__builtin_clz(a) : 32;
    case TW_CTZ:
        return a ? (uint32_t)__builtin_ctz(a) : 32;
    case TW_CPOP:
        return (uint32_t)__builtin_popcount(a);
    case TW_SEXT_B:
        return (uint32_t)(int8_t)a;
    case TW_SEXT_H:
        return (uint32_t)(int16_t)a;
    case TW_ORC_B:
        return ((((a & 0x7F7F7F7FU) + 0x7F7F7F7FU) | a) >> 7 & 0x01010101U) * 0xFFU;
    case TW_REV8:
        break;
    }
    return __builtin_bswap32(a);
}

/* X(NAME, its funct5, the new word from the old one, a, and the operand, b) */
#define TW_ATOMICS(X)                             \
    X(ADD, 0x00, a + b)                           \
    X(SWAP, 0x01, b)                              \
    X(XOR, 0x04, a ^ b)                           \
    X(OR, 0x08, a | b)                            \
    X(AND, 0x0C, (a & b))                         \
    X(MIN, 0x10, (int32_t)a < (int32_t)b ? a : b) \
    X(MAX, 0x14, (int32_t)a > (int32_t)b ? a : b) \
    X(MINU, 0x18, a < b ? a : b)                  \
    X(MAXU, 0x1C, a > b ? a : b)

#define TW_ATOMIC_ENUMERATOR(name, funct5, result) TW_ATOMIC_##name = (funct5),
typedef enum { TW_ATOMICS(TW_ATOMIC_ENUMERATOR) } tw_atomic;
#undef TW_ATOMIC_ENUMERATOR

/* A result for x0 goes to TW_NO_REGISTER, so that x0 needs no care. */
enum { TW_RA = 1, TW_SP = 2, TW_A0 = 10, TW_NO_REGISTER = 32, TW_REGISTER_SLOTS = 33 };

/* What the analyses need to know of an ecall. Its arguments are in a0 and up. */
enum {
    TW_ECALL_HAS_RESULT = 1 << 0, /* in a0; no other register changes */
    TW_ECALL_EXITS = 1 << 1,
    TW_ECALL_FENCES = 1 << 2 /* it ends by invalidating the data cache */
};

typedef struct {
    uint8_t arguments, flags;
} tw_ecall_facts;

/* How an access outside private RAM is made. */
typedef enum { TW_BY_WINDOW = 1, TW_BY_ENVIRONMENT = 2 } tw_way;

/* Registers that an instruction does not use are x0 and TW_NO_REGISTER. */
typedef struct {
    uint8_t opcode, rd, rs1, rs2;
    uint32_t imm;   /* of a branch or a direct jump, the index of its target */
    uint16_t flags; /* of a load, TW_ACCESS_* */
    union {
        uint16_t miss_cycles; /* of a jump back over more code than the instruction cache holds */
        tw_ecall_facts ecall;
        uint16_t ways; /* of a load or a store, a bit for each tw_way that it has gone so far */
    };
    uint32_t address; /* with which it first went the latest of them */
} tw_instruction;

/* Instruction i is at `base` + 4 * i. */
typedef struct {
    uint32_t base, count;
    tw_instruction *instructions;  /* and an illegal one after them */
    tw_translations *translations; /* for any base */
} tw_code;

static inline const tw_instruction *tw_instruction_at(const tw_code *code, uint32_t pc) {
    return &code->instructions[(pc - code->base) / 4];
}

/* Which of the words beyond the standard's a front end's binaries may hold. The others are illegal. */
typedef struct {
    const tw_ecall_facts *ecalls; /* by number */
    uint32_t ecall_count, hint_count;
    /* Built for the card: Tensix instructions, pack and grevi. The code may be given any base, and the environment runs
     * what is not decoded here, such as a CSR instruction or a jump to itself. */
    bool is_card;
} tw_dialect;

static inline bool tw_is_branch(uint32_t opcode) { return opcode >= TW_OP_BEQ && opcode <= TW_OP_BGEU; }
static inline bool tw_is_load(uint32_t opcode) { return opcode >= TW_OP_LB && opcode <= TW_OP_LHU; }
static inline bool tw_is_store(uint32_t opcode) { return opcode >= TW_OP_SB && opcode <= TW_OP_SW; }
static inline bool tw_is_arithmetic(uint32_t opcode) { return opcode >= TW_OP_ADD && opcode <= TW_OP_REMU; }

/* Where control may go from a word of the card's code. Erased memory leads nowhere. */
typedef struct {
    bool has_next;
    int32_t distance; /* to a target, in instructions; or 0 */
} tw_successors;

tw_successors tw_successors_of(uint32_t word);

/* Fills `code->instructions`, which has room for `code->count` + 1. Any bytes are safe to decode. */
void tw_decode(const uint8_t *bytes, const tw_dialect *dialect, tw_code *code);

/* Sets the flags of the loads. False if there is no memory. */
bool tw_find_polling_loads(tw_code *code);
