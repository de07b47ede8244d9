#include "riscv/spin.h"

#include <string.h>

static bool is_pure(uint32_t opcode) {
    return (opcode >= TW_OP_ADD && opcode <= TW_OP_MULHU) || tw_is_branch(opcode) || tw_is_load(opcode) ||
           opcode == TW_OP_JUMP || opcode == TW_OP_FENCE;
}

static bool may_spin(const tw_instruction *at) { return at->flags & TW_ACCESS_MAY_SPIN; }

void tw_find_spins(tw_code *code) {
    tw_instruction *instructions = code->instructions;
    for (uint32_t i = 0; i < code->count; ++i) {
        instructions[i].flags |= is_pure(instructions[i].opcode) ? TW_ACCESS_MAY_SPIN : 0;
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = code->count; i--;) {
            tw_instruction *at = &instructions[i];
            const bool jumps = at->opcode == TW_OP_JUMP;
            const bool stays = (!jumps && may_spin(at + 1)) ||
                               ((jumps || tw_is_branch(at->opcode)) && may_spin(&instructions[at->imm]));
            if (may_spin(at) && !stays) {
                at->flags &= (uint16_t)~TW_ACCESS_MAY_SPIN;
                has_changed = true;
            }
        }
    }
}

typedef struct {
    const tw_hart *hart;
    uint64_t written, inputs; /* a bit for each register; an input is read before it is written */
    uint32_t values[TW_REGISTER_SLOTS];
} registers;

static inline uint32_t get(registers *r, uint32_t reg) {
    r->inputs |= ~r->written & 1ULL << reg;
    return r->written >> reg & 1 ? r->values[reg] : r->hart->x[reg];
}

static inline void set(registers *r, uint32_t reg, uint32_t value) {
    r->written |= 1ULL << reg;
    r->values[reg] = value;
}

static bool repeats(const registers *r) {
    for (uint64_t left = r->written & r->inputs; left; left &= left - 1) {
        if (r->values[__builtin_ctzll(left)] != r->hart->x[__builtin_ctzll(left)]) {
            return false;
        }
    }
    return true;
}

static inline bool read(const tw_hart *hart, uint32_t address, uint32_t bytes, tw_peek *peek, void *context,
                        uint32_t *value) {
    const uint32_t offset = address - hart->ram.window.first;
    if (address & (bytes - 1)) {
        return false;
    }
    if (offset >= hart->ram.window.bytes) {
        return peek(context, address, bytes, value);
    }
    memcpy(value, hart->ram.bytes + offset, bytes);
    return true;
}

/* clang-format off */
#define MULTIPLY(name, result) case TW_OP_##name: set(&r, at->rd, result); break;
#define ARITHMETIC(name, result) case TW_OP_##name##_I: b = at->imm; __attribute__((fallthrough)); MULTIPLY(name, result)
#define BRANCH(name, taken) case TW_OP_##name: next = (taken) ? code + at->imm : next; break;
#define LOAD(name, type) \
    case TW_OP_##name: \
        if (!read(hart, a + at->imm, sizeof(type), peek, context, &b)) { return false; } \
        set(&r, at->rd, (uint32_t)(int32_t)(type)b); \
        break;
/* clang-format on */

bool tw_loop_spins(const tw_hart *hart, const tw_instruction *load, tw_peek *peek, void *context) {
    const tw_instruction *code = hart->code->instructions;
    const tw_instruction *at = load;
    registers r;
    r.hart = hart;
    r.written = r.inputs = 0;
    for (uint32_t steps = 0; steps < TW_LONGEST_SPIN && may_spin(at); ++steps) {
        const uint32_t a = get(&r, at->rs1);
        uint32_t b = get(&r, at->rs2);
        const tw_instruction *next = at->opcode == TW_OP_JUMP ? code + at->imm : at + 1;
        switch (at->opcode) {
            TW_ARITHMETIC(ARITHMETIC)
            TW_MULTIPLIES(MULTIPLY)
            TW_BRANCHES(BRANCH)
            TW_LOADS(LOAD)
        default:
            break;
        }
        if (next == load) {
            return repeats(&r);
        }
        at = next;
    }
    return false;
}
