#include "riscv/decode.h"

#include <string.h>

#include "base/numbers.h"
#include "spec/costs.h"

enum {
    MAJOR_LOAD = 0x03,
    MAJOR_HINT = 0x0B,
    MAJOR_FENCE = 0x0F,
    MAJOR_IMMEDIATE = 0x13,
    MAJOR_AUIPC = 0x17,
    MAJOR_STORE = 0x23,
    MAJOR_ATOMIC = 0x2F,
    MAJOR_REGISTER = 0x33,
    MAJOR_LUI = 0x37,
    MAJOR_BRANCH = 0x63,
    MAJOR_JALR = 0x67,
    MAJOR_JAL = 0x6F,
    MAJOR_SYSTEM = 0x73,
    ECALL = 0x73
};

typedef struct {
    uint8_t rd, rs1, rs2, funct3, funct7;
    uint32_t word, imm;
} fields;

static const tw_instruction illegal = {.opcode = TW_OP_ILLEGAL, .rd = TW_NO_REGISTER};

static uint32_t sign_from(uint32_t word, uint32_t bit) { return word >> 31 ? ~0U << bit : 0; }

static tw_instruction make(uint32_t opcode, uint8_t rd, uint8_t rs1, uint8_t rs2, uint32_t imm) {
    if (opcode == TW_OP_ILLEGAL) {
        return illegal;
    }
    return (tw_instruction){
        .opcode = (uint8_t)opcode, .rd = rd ? rd : TW_NO_REGISTER, .rs1 = rs1, .rs2 = rs2, .imm = imm};
}

static tw_instruction make_ecall(uint32_t number, const tw_dialect *dialect) {
    if (number >= dialect->ecall_count) {
        return illegal;
    }
    return (tw_instruction){
        .opcode = TW_OP_ECALL, .rd = TW_NO_REGISTER, .imm = number, .ecall = dialect->ecalls[number]};
}

static tw_instruction decode_register(fields f, const tw_dialect *dialect) {
    static const uint8_t opcodes[128][8] = {
        [0x00] = {TW_OP_ADD, TW_OP_SLL, TW_OP_SLT, TW_OP_SLTU, TW_OP_XOR, TW_OP_SRL, TW_OP_OR, TW_OP_AND},
        [0x01] = {TW_OP_MUL, TW_OP_MULH, TW_OP_MULHSU, TW_OP_MULHU, TW_OP_DIV, TW_OP_DIVU, TW_OP_REM, TW_OP_REMU},
        [0x05] = {[4] = TW_OP_MIN, TW_OP_MINU, TW_OP_MAX, TW_OP_MAXU},
        [0x10] = {[2] = TW_OP_SH1ADD, [4] = TW_OP_SH2ADD, [6] = TW_OP_SH3ADD},
        [0x20] = {TW_OP_SUB, [4] = TW_OP_XNOR, TW_OP_SRA, TW_OP_ORN, TW_OP_ANDN},
        [0x30] = {[1] = TW_OP_ROL, [5] = TW_OP_ROR},
    };
    if (f.funct7 == 0x04 && f.funct3 == 4 && f.rs2 == 0) { /* zext.h */
        return make(TW_OP_AND_I, f.rd, f.rs1, 0, 0xFFFF);
    }
    uint32_t opcode = dialect->is_card && f.funct7 == 0x04 && f.funct3 == 4 ? TW_OP_PACK : opcodes[f.funct7][f.funct3];
    if (f.rd == TW_SP && (opcode == TW_OP_ADD || opcode == TW_OP_SUB)) {
        opcode = opcode == TW_OP_ADD ? TW_OP_MOVE_SP : TW_OP_LOWER_SP;
    }
    return make(opcode, f.rd, f.rs1, f.rs2, 0);
}

static tw_instruction decode_shift(fields f, const tw_dialect *dialect) {
    static const struct {
        uint16_t imm;
        uint8_t funct3;
        tw_unary operation;
    } unary[] = {{0x600, 1, TW_CLZ},    {0x601, 1, TW_CTZ},   {0x602, 1, TW_CPOP}, {0x604, 1, TW_SEXT_B},
                 {0x605, 1, TW_SEXT_H}, {0x287, 5, TW_ORC_B}, {0x698, 5, TW_REV8}};
    static const uint8_t right[128] = {[0x00] = TW_OP_SRL_I, [0x20] = TW_OP_SRA_I, [0x30] = TW_OP_ROR_I};
    for (size_t i = 0; i < TW_COUNT_OF(unary); ++i) {
        if (f.imm == unary[i].imm && f.funct3 == unary[i].funct3) {
            return make(TW_OP_UNARY_I, f.rd, f.rs1, 0, unary[i].operation);
        }
    }
    if (dialect->is_card && f.funct7 == 0x34 && f.funct3 == 5) { /* grevi, of which brev8 is a case */
        return make(TW_OP_REVERSE_I, f.rd, f.rs1, 0, f.rs2);
    }
    const uint32_t left = f.funct7 == 0 ? TW_OP_SLL_I : TW_OP_ILLEGAL;
    return make(f.funct3 == 1 ? left : right[f.funct7], f.rd, f.rs1, 0, f.rs2);
}

static tw_instruction decode_immediate(fields f, uint32_t next_word, const tw_dialect *dialect) {
    static const uint8_t opcodes[8] = {TW_OP_ADD_I, [2] = TW_OP_SLT_I, TW_OP_SLTU_I,
                                       TW_OP_XOR_I, [6] = TW_OP_OR_I,  TW_OP_AND_I};
    if (f.funct3 == 1 || f.funct3 == 5) {
        return decode_shift(f, dialect);
    }
    if (f.funct3 == 0 && f.rd == 0 && f.rs1 == 0 && next_word == ECALL && dialect->ecall_count) {
        return make_ecall(f.imm, dialect);
    }
    return make(f.funct3 == 0 && f.rd == TW_SP ? TW_OP_MOVE_SP : opcodes[f.funct3], f.rd, f.rs1, 0, f.imm);
}

/* The ordering bits do not matter: the cores act as if both were set. They have no lr.w or sc.w. */
static tw_instruction decode_atomic(fields f) {
#define ATOMIC_BIT(name, funct5, result) | 1U << (funct5)
    const uint32_t known = 0 TW_ATOMICS(ATOMIC_BIT);
#undef ATOMIC_BIT
    const uint32_t funct5 = f.funct7 >> 2;
    return make(f.funct3 == 2 && (known >> funct5 & 1) ? TW_OP_ATOMIC : TW_OP_ILLEGAL, f.rd, f.rs1, f.rs2, funct5);
}

static tw_instruction decode_system(fields f) {
    const uint32_t csr = f.word >> 20;
    const uint32_t low = csr & ~0x80U;
    const bool reads_cycles = f.funct3 == 2 && f.rs1 == 0 && (low == 0xC00 || low == 0xB00);
    return reads_cycles ? make(TW_OP_CYCLES, f.rd, 0, 0, csr == low ? 0 : 32) : illegal;
}

/* Turns a byte offset in `imm` into the target's index. */
static tw_instruction resolve_target(tw_instruction jump, uint32_t index, const tw_code *code) {
    const int32_t offset = (int32_t)jump.imm;
    const int64_t target = (int64_t)index + offset / 4;
    if (jump.opcode == TW_OP_ILLEGAL || offset % 4 != 0) {
        return illegal;
    }
    if (target < 0 || target >= code->count) {
        const tw_instruction far = {.opcode = TW_OP_JALR, .rd = jump.rd, .imm = code->base + 4 * (uint32_t)target};
        return tw_is_branch(jump.opcode) ? illegal : far;
    }
    jump.imm = (uint32_t)target;
    if (jump.opcode == TW_OP_JUMP && offset == 0) {
        jump.opcode = TW_OP_STAY;
    }
    return jump;
}

static tw_instruction decode_branch(fields f) {
    static const uint8_t opcodes[8] = {TW_OP_BEQ, TW_OP_BNE, [4] = TW_OP_BLT, TW_OP_BGE, TW_OP_BLTU, TW_OP_BGEU};
    const uint32_t w = f.word;
    const uint32_t offset = sign_from(w, 12) | tw_bits(w, 7, 1) << 11 | tw_bits(w, 25, 6) << 5 | tw_bits(w, 8, 4) << 1;
    return make(opcodes[f.funct3], 0, f.rs1, f.rs2, offset);
}

static tw_instruction decode_jal(fields f) {
    const uint32_t w = f.word;
    const uint32_t offset =
        sign_from(w, 20) | tw_bits(w, 12, 8) << 12 | tw_bits(w, 20, 1) << 11 | tw_bits(w, 21, 10) << 1;
    return make(f.rd ? TW_OP_JAL : TW_OP_JUMP, f.rd, 0, 0, offset);
}

static fields fields_of(uint32_t word) {
    return (fields){.rd = (uint8_t)tw_bits(word, 7, 5),
                    .rs1 = (uint8_t)tw_bits(word, 15, 5),
                    .rs2 = (uint8_t)tw_bits(word, 20, 5),
                    .funct3 = (uint8_t)tw_bits(word, 12, 3),
                    .funct7 = (uint8_t)tw_bits(word, 25, 7),
                    .word = word,
                    .imm = sign_from(word, 12) | word >> 20};
}

tw_successors tw_successors_of(uint32_t word) {
    const fields f = fields_of(word);
    switch (word & 0x7F) {
    case MAJOR_BRANCH:
        return (tw_successors){true, (int32_t)decode_branch(f).imm / 4};
    case MAJOR_JAL:
        return (tw_successors){f.rd != 0, (int32_t)decode_jal(f).imm / 4};
    case MAJOR_JALR:
        return (tw_successors){f.rd != 0, 0};
    default:
        return (tw_successors){word != 0 && word != UINT32_MAX, 0};
    }
}

static tw_instruction decode_word(uint32_t word, uint32_t next_word, uint32_t index, const tw_code *code,
                                  const tw_dialect *dialect) {
    static const uint8_t loads[8] = {TW_OP_LB, TW_OP_LH, TW_OP_LW, [4] = TW_OP_LBU, TW_OP_LHU};
    static const uint8_t stores[8] = {TW_OP_SB, TW_OP_SH, TW_OP_SW};
    const fields f = fields_of(word);
    switch (word & 0x7F) {
    case MAJOR_LOAD:
        return make(loads[f.funct3], f.rd, f.rs1, 0, f.imm);
    case MAJOR_STORE:
        return make(stores[f.funct3], 0, f.rs1, f.rs2, (f.imm & ~31U) | f.rd);
    case MAJOR_ATOMIC:
        return decode_atomic(f);
    case MAJOR_IMMEDIATE:
        return decode_immediate(f, next_word, dialect);
    case MAJOR_REGISTER:
        return decode_register(f, dialect);
    case MAJOR_LUI:
        return make(TW_OP_ADD_I, f.rd, 0, 0, word & ~0xFFFU);
    case MAJOR_AUIPC:
        return make(dialect->is_card ? TW_OP_ADD_BASE : TW_OP_ADD_I, f.rd, 0, 0,
                    (word & ~0xFFFU) + (dialect->is_card ? 0 : code->base) + 4 * index);
    case MAJOR_BRANCH:
        return resolve_target(decode_branch(f), index, code);
    case MAJOR_JAL:
        return resolve_target(decode_jal(f), index, code);
    case MAJOR_JALR:
        return make(f.funct3 == 0 ? TW_OP_JALR : TW_OP_ILLEGAL, f.rd, f.rs1, 0, f.imm);
    case MAJOR_FENCE:
        return make(TW_OP_FENCE, 0, 0, 0, 0);
    case MAJOR_SYSTEM:
        return decode_system(f);
    case MAJOR_HINT: {
        const uint32_t kind = f.funct7 * 8U + f.funct3;
        return make(kind < dialect->hint_count ? TW_OP_HINT : TW_OP_ILLEGAL, f.rd, f.rs1, f.rs2, kind);
    }
    default:
        return dialect->is_card && word && word % 4 != 3 ? make(TW_OP_COPROCESSOR, 0, 0, 0, word) : illegal;
    }
}

/* Only a loop with no branch inside is sure to run all of its body, and so to miss the cache on every turn. */
static void charge_long_loops(tw_instruction *instructions, uint32_t count) {
    uint32_t straight_from = 0;
    for (uint32_t i = 0; i < count; ++i) {
        tw_instruction *at = &instructions[i];
        if (at->opcode == TW_OP_JUMP && at->imm < i && at->imm >= straight_from) {
            const uint32_t length = i - at->imm;
            const uint32_t cached = TW_COST_INSTRUCTION_CACHE_BYTES / 4;
            const uint32_t missed = length > cached ? tw_min(length, 4 * (length - cached)) : 0;
            at->miss_cycles = (uint16_t)tw_min(missed / TW_COST_INSTRUCTIONS_PER_MISS_CYCLE, UINT16_MAX);
        }
        /* A loop too long for a branch to reach back ends with a branch over a jump. */
        const bool leaves_loop = tw_is_branch(at->opcode) && at->imm == i + 2;
        if (at->opcode == TW_OP_JUMP || at->opcode == TW_OP_JALR || (tw_is_branch(at->opcode) && !leaves_loop)) {
            straight_from = i + 1;
        }
    }
}

void tw_decode(const uint8_t *bytes, const tw_dialect *dialect, tw_code *code) {
    tw_instruction *instructions = code->instructions;
    const uint32_t count = code->count;
    for (uint32_t i = 0; i < count; ++i) {
        uint32_t words[2] = {0, 0};
        memcpy(words, bytes + 4 * (size_t)i, i + 1 < count ? 8 : 4);
        instructions[i] = decode_word(words[0], words[1], i, code, dialect);
        if (dialect->is_card && (instructions[i].opcode == TW_OP_ILLEGAL || instructions[i].opcode == TW_OP_STAY)) {
            instructions[i] = make(TW_OP_EXTENSION, fields_of(words[0]).rd, 0, 0, words[0]);
        } else if (instructions[i].opcode == TW_OP_ILLEGAL) {
            instructions[i].imm = words[0];
        }
    }
    instructions[count] = illegal;
    charge_long_loops(instructions, count);
}
