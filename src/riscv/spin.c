#include "riscv/spin.h"

#include <string.h>

enum { MOST_NEIGHBOURS = 4 * TW_LONGEST_SPIN };

static bool is_pure(uint32_t opcode) {
    return (opcode >= TW_OP_ADD && opcode <= TW_OP_MULHU) || tw_is_branch(opcode) || tw_is_load(opcode) ||
           opcode == TW_OP_JUMP || opcode == TW_OP_FENCE;
}

static bool may_spin(const tw_instruction *at) { return at->flags & TW_ACCESS_MAY_SPIN; }

/* Returns how many. */
static uint32_t successors(const tw_code *code, uint32_t index, uint32_t next[2]) {
    const tw_instruction *at = &code->instructions[index];
    next[0] = at->opcode == TW_OP_JUMP ? at->imm : index + 1;
    next[1] = at->imm;
    return tw_is_branch(at->opcode) ? 2 : 1;
}

/* The pure instructions within a turn's length of a load, which comes first. */
typedef struct {
    uint32_t count, indices[MOST_NEIGHBOURS];
    uint8_t distances[MOST_NEIGHBOURS];
} neighbourhood;

static uint32_t place_in(const neighbourhood *near, uint32_t index) {
    uint32_t place = 0;
    while (place < near->count && near->indices[place] != index) {
        ++place;
    }
    return place;
}

static void explore(const tw_code *code, uint32_t load, neighbourhood *near) {
    *near = (neighbourhood){.count = 1, .indices = {load}};
    for (uint32_t i = 0; i < near->count && near->distances[i] + 1 < TW_LONGEST_SPIN; ++i) {
        uint32_t next[2];
        for (uint32_t k = successors(code, near->indices[i], next); k--;) {
            if (is_pure(code->instructions[next[k]].opcode) && near->count < MOST_NEIGHBOURS &&
                place_in(near, next[k]) == near->count) {
                near->indices[near->count] = next[k];
                near->distances[near->count++] = near->distances[i] + 1;
            }
        }
    }
}

/* Marks the instructions from which control comes back to the load. */
static void mark_turns(tw_code *code, uint32_t load) {
    neighbourhood near;
    explore(code, load, &near);
    bool returns[MOST_NEIGHBOURS + 1] = {false};
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = near.count; i--;) {
            uint32_t next[2];
            for (uint32_t k = successors(code, near.indices[i], next); k-- && !returns[i];) {
                if (next[k] == load || returns[place_in(&near, next[k])]) {
                    has_changed = returns[i] = true;
                    code->instructions[near.indices[i]].flags |= TW_ACCESS_MAY_SPIN;
                }
            }
        }
    }
}

void tw_find_spins(tw_code *code) {
    for (uint32_t i = 0; i < code->count; ++i) {
        if (tw_is_load(code->instructions[i].opcode)) {
            mark_turns(code, i);
        }
    }
}

typedef struct {
    const tw_hart *hart;
    uint64_t written, inputs; /* a bit for each register; an input is read before it is written */
    uint32_t values[TW_REGISTER_SLOTS];
} registers;

static inline void copy_registers(registers *r, const tw_hart *hart) {
    r->hart = hart;
    r->written = r->inputs = 0;
    memcpy(r->values, hart->x, sizeof r->values);
}

static inline uint32_t get(registers *r, uint32_t reg) {
    r->inputs |= ~r->written & 1ULL << reg;
    return r->values[reg];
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
#define MULTIPLY(name, result) case TW_OP_##name: set(r, at->rd, result); return next;
#define ARITHMETIC(name, result) case TW_OP_##name##_I: b = at->imm; __attribute__((fallthrough)); MULTIPLY(name, result)
#define BRANCH(name, taken) case TW_OP_##name: return (taken) ? code + at->imm : next;
#define LOAD(name, type) \
    case TW_OP_##name: \
        if (!read(r->hart, a + at->imm, sizeof(type), peek, context, &b)) { return NULL; } \
        set(r, at->rd, (uint32_t)(int32_t)(type)b); \
        return next;
/* clang-format on */

/* Runs a pure instruction, and passes over any other. Returns the next, or NULL after a load that cannot be read. */
static inline __attribute__((always_inline)) const tw_instruction *step(registers *r, const tw_instruction *at,
                                                                        tw_peek *peek, void *context) {
    const tw_instruction *code = r->hart->code->instructions;
    const tw_instruction *next = at + 1;
    const uint32_t a = get(r, at->rs1);
    uint32_t b = get(r, at->rs2);
    switch (at->opcode) {
        TW_ARITHMETIC(ARITHMETIC)
        TW_MULTIPLIES(MULTIPLY)
        TW_BRANCHES(BRANCH)
        TW_LOADS(LOAD)
    case TW_OP_JUMP:
        return code + at->imm;
    default:
        return next;
    }
}

bool tw_loop_spins(const tw_hart *hart, const tw_instruction *load, tw_peek *peek, void *context) {
    const tw_instruction *at = load;
    registers r;
    copy_registers(&r, hart);
    for (uint32_t steps = 0; at && may_spin(at) && steps < TW_LONGEST_SPIN; ++steps) {
        at = step(&r, at, peek, context);
        if (at == load) {
            return repeats(&r);
        }
    }
    return false;
}

bool tw_find_goal(const tw_hart *hart, const tw_instruction *load, uint32_t *goal) {
    const tw_instruction *test = load + 1;
    *goal = hart->x[test->rs1 == load->rd ? test->rs2 : test->rs1];
    return load->opcode == TW_OP_LW && load->rd != load->rs1 && test->opcode == TW_OP_BNE &&
           &hart->code->instructions[test->imm] == load && (test->rs1 == load->rd) != (test->rs2 == load->rd);
}

/* Where a call or a return leads, or NULL if that is not in the present code. */
static const tw_instruction *follow_jump(registers *r, const tw_instruction *at, uint32_t base) {
    const tw_code *code = r->hart->code;
    const uint32_t index = at->opcode == TW_OP_JAL ? at->imm : (base + at->imm - code->base) / 4;
    set(r, at->rd, code->base + 4 * (uint32_t)(at + 1 - code->instructions));
    return index < code->count ? &code->instructions[index] : NULL;
}

bool tw_decide(const tw_hart *hart, const tw_instruction *load, uint32_t value, tw_peek *peek, void *context,
               tw_decision *decision) {
    const tw_instruction *at = load + 1;
    uint64_t dependent = 1ULL << load->rd;
    registers r;
    copy_registers(&r, hart);
    set(&r, load->rd, load->opcode == TW_OP_LW ? value : load->opcode == TW_OP_LHU ? (uint16_t)value : (uint8_t)value);
    for (uint32_t steps = 0; at && steps < TW_LONGEST_SPIN; ++steps) {
        const uint32_t a = get(&r, at->rs1);
        const uint32_t b = get(&r, at->rs2);
        const bool depends = (dependent >> at->rs1 | dependent >> at->rs2) & 1;
        const tw_instruction *next = step(&r, at, peek, context);
        if (at->opcode == TW_OP_JAL || at->opcode == TW_OP_JALR) {
            next = follow_jump(&r, at, a);
        } else if (at->opcode == TW_OP_MOVE_SP) {
            set(&r, TW_SP, a + b + at->imm);
        } else if (!is_pure(at->opcode) && (depends || !(tw_is_store(at->opcode) || at->opcode == TW_OP_COPROCESSOR))) {
            return false;
        }
        if (depends && tw_is_branch(at->opcode)) {
            *decision = (tw_decision){next != at + 1, dependent >> at->rs1 & 1 ? b - a : a - b};
            return true;
        }
        dependent = (dependent & ~(1ULL << at->rd)) | (uint64_t)depends << at->rd;
        at = next;
    }
    return false;
}
