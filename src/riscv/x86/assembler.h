/* The few forms of x86-64 instruction that translated code needs. The caller sees to it that there is room. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    NO_INDEX = RSP
} x86_register;

typedef enum {
    BELOW = 2,
    NOT_BELOW,
    EQUAL,
    NOT_EQUAL,
    ABOVE = 7,
    NEGATIVE,
    LESS = 12,
    NOT_LESS,
    GREATER = 15
} x86_condition;

/* Each takes a register and an operand. For those named _TO the operand comes first. A register's place holds an
 * x86_group for those of a group. */
enum {
    ADD = 0x03,
    OR = 0x0B,
    OR_TO = 0x09,
    AND = 0x23,
    SUB = 0x2B,
    XOR = 0x33,
    CMP_TO = 0x39,
    CMP = 0x3B,
    MOVSXD = 0x63,
    TEST = 0x85,
    MOV_BYTE_TO = 0x88,
    MOV_TO = 0x89,
    MOV = 0x8B,
    LEA = 0x8D,
    SHIFT_GROUP = 0xC1,
    SHIFT_BY_CL_GROUP = 0xD3,
    UNARY_GROUP = 0xF7,
    JUMP_GROUP = 0xFF,
    PREFETCH_GROUP = 0x0F18,
    CMOV = 0x0F40, /* plus a condition */
    SET = 0x0F90,  /* the same */
    IMUL = 0x0FAF,
    MOVZX_BYTE = 0x0FB6,
    MOVZX_HALF = 0x0FB7,
    MOVSX_BYTE = 0x0FBE,
    MOVSX_HALF = 0x0FBF,
    WIDE = 0x10000, /* added for 64 bits */
    HALF = 0x20000  /* for 16 */
};

typedef enum { ROL = 0, ROR = 1, SHL = 4, SHR = 5, SAR = 7, NOT = 2, CALL = 2, JMP = 4, TO_NEAREST = 1 } x86_group;

/* A register, or the memory at base + (index << shift) + displacement. */
typedef struct {
    bool is_memory;
    uint8_t base, index, shift;
    int32_t displacement;
} x86_operand;

typedef struct {
    uint8_t *next;
} x86_code;

static inline x86_operand in(x86_register reg) { return (x86_operand){.base = reg, .index = NO_INDEX}; }

static inline x86_operand indexed(x86_register base, x86_register index, uint32_t shift, int32_t displacement) {
    return (x86_operand){true, base, index, (uint8_t)shift, displacement};
}

static inline x86_operand at_offset(x86_register base, int32_t displacement) {
    return indexed(base, NO_INDEX, 0, displacement);
}

static inline void put(x86_code *code, uint64_t value, uint32_t bytes) {
    memcpy(code->next, &value, sizeof value);
    code->next += bytes;
}

static inline bool fits_byte(int32_t value) { return value == (int8_t)value; }

static inline void emit(x86_code *code, uint32_t opcode, uint32_t reg, x86_operand operand) {
    const uint32_t extension = (opcode & WIDE ? 8 : 0) | reg >> 3 << 2 | operand.index >> 3 << 1 | operand.base >> 3;
    const bool has_index = operand.is_memory && (operand.index != NO_INDEX || operand.base % 8 == RSP);
    const bool is_short = fits_byte(operand.displacement);
    const uint32_t mode = !operand.is_memory ? 3 : is_short ? 1 : 2;
    put(code, 0x66, (opcode & HALF) != 0);
    put(code, 0x40 | extension, extension != 0);
    put(code, 0x0F, (opcode & 0xFF00) != 0);
    put(code, opcode, 1);
    put(code, mode << 6 | reg % 8 << 3 | (has_index ? RSP : operand.base % 8), 1);
    put(code, operand.shift << 6 | operand.index % 8 << 3 | operand.base % 8, has_index);
    put(code, (uint32_t)operand.displacement, !operand.is_memory ? 0 : is_short ? 1 : 4);
}

/* For ADD to CMP. */
static inline void emit_with_constant(x86_code *code, uint32_t opcode, x86_operand operand, int32_t constant) {
    emit(code, (opcode & WIDE) | (fits_byte(constant) ? 0x83 : 0x81), opcode % 0x40 / 8, operand);
    put(code, (uint32_t)constant, fits_byte(constant) ? 1 : 4);
}

static inline void emit_constant(x86_code *code, x86_register reg, uint32_t constant) {
    put(code, 0x41, reg >> 3);
    put(code, 0xB8 + reg % 8, 1);
    put(code, constant, 4);
}

static inline void emit_shift(x86_code *code, uint32_t width, x86_group shift, x86_register reg, uint32_t count) {
    emit(code, SHIFT_GROUP | width, shift, in(reg));
    put(code, count, 1);
}

static inline void emit_test_of_al(x86_code *code, uint32_t bits) { put(code, 0xA8 | bits << 8, 2); }

/* For RAX to RDI. */
static inline void emit_address(x86_code *code, x86_register reg, uintptr_t address) {
    put(code, 0xB848 + (reg << 8), 2);
    put(code, address, 8);
}

/* It takes RAX. */
static inline void emit_call(x86_code *code, uintptr_t function) {
    emit_address(code, RAX, function);
    emit(code, JUMP_GROUP, CALL, in(RAX));
}

static inline void emit_push(x86_code *code, x86_register reg) {
    put(code, 0x41, reg >> 3);
    put(code, 0x50 + reg % 8, 1);
}

static inline void emit_pop(x86_code *code, x86_register reg) {
    put(code, 0x41, reg >> 3);
    put(code, 0x58 + reg % 8, 1);
}

static inline void emit_return(x86_code *code) { put(code, 0xC3, 1); }

/* A jump's length does not depend on its target, and it ends with the distance. */
static inline void emit_jump(x86_code *code, const uint8_t *target) {
    put(code, 0xE9, 1);
    put(code, (uint64_t)(target - (code->next + 4)), 4);
}

static inline void emit_near_call(x86_code *code, const uint8_t *target) {
    put(code, 0xE8, 1);
    put(code, (uint64_t)(target - (code->next + 4)), 4);
}

static inline void emit_jump_if(x86_code *code, x86_condition condition, const uint8_t *target) {
    put(code, 0x0F | (0x80U + condition) << 8, 2);
    put(code, (uint64_t)(target - (code->next + 4)), 4);
}

static inline void redirect(uint8_t *end_of_jump, const uint8_t *target) {
    const int32_t distance = (int32_t)(target - end_of_jump);
    memcpy(end_of_jump - sizeof distance, &distance, sizeof distance);
}

static inline x86_condition opposite(x86_condition condition) { return (x86_condition)(condition ^ 1); }
