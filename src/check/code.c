#include "check/code.h"

#include "base/numbers.h"
#include "chip/decode.h"

enum { FLAGS_ARGUMENT = 4, LIVENESS_REACH = 96 };

typedef enum { NO, PERHAPS, YES } answer;

static uint32_t index_of(uint32_t pc) { return (pc - TW_CODE_BASE) / 4; }

/* Whether the instructions that lead straight to `index` leave a constant in a register. */
static bool constant_before(const tw_binary *binary, uint32_t index, uint32_t reg, uint32_t *value) {
    while (index-- > 0) {
        const tw_instruction *at = &binary->instructions[index];
        if (at->opcode == TW_OP_JUMP || at->opcode == TW_OP_JAL || at->opcode == TW_OP_JALR) {
            return false;
        }
        if (at->rd == reg && at->opcode != TW_OP_NOTE) {
            *value = at->imm;
            return at->opcode == TW_OP_ADD_I && at->rs1 == 0;
        }
    }
    return false;
}

static answer supplies(const tw_binary *binary, uint32_t index, tw_supply supply, uint32_t cb) {
    const tw_instruction *at = &binary->instructions[index];
    uint32_t value = 0;
    if (at->opcode != TW_OP_CALL) {
        return NO;
    }
    if (supply == TW_SUPPLY_PUSH || supply == TW_SUPPLY_POP) {
        if (at->imm != (supply == TW_SUPPLY_PUSH ? TW_CALL_CB_PUSH : TW_CALL_CB_POP)) {
            return NO;
        }
        return constant_before(binary, index, TW_A0, &value) ? (value == cb ? YES : NO) : PERHAPS;
    }
    if (at->imm == TW_CALL_NOC_WRITE && supply == TW_SUPPLY_SEMAPHORE) {
        const bool known = constant_before(binary, index, TW_A0 + FLAGS_ARGUMENT, &value);
        return known ? (value & TW_NOC_SEMAPHORE ? YES : NO) : PERHAPS;
    }
    const bool signals = at->imm == TW_CALL_NOC_INCREMENT || at->imm == TW_CALL_NOC_WRITE_INLINE;
    return signals || at->imm == TW_CALL_NOC_WRITE ? YES : NO;
}

typedef struct {
    bool *reached;
    uint32_t *open, open_count, limit;
} search;

static void visit(search *s, uint32_t index) {
    if (index < s->limit && !s->reached[index]) {
        s->reached[index] = true;
        s->open[s->open_count++] = index;
    }
}

/* A flag for each instruction that can follow the processor's, in its function, its callees or its callers. */
static const bool *reachable(tw_check *check, const tw_processor_state *processor) {
    const tw_binary *binary = processor->binary;
    search s = {TW_NEW(&check->store, bool, binary->count), TW_NEW(&check->store, uint32_t, binary->count), 0,
                binary->count};
    visit(&s, index_of(processor->pc));
    for (uint32_t i = 0; i < tw_min(processor->depth, TW_MAX_CALL_DEPTH); i++) {
        visit(&s, index_of(processor->callers[i]) + 1);
    }
    while (s.open_count) {
        const uint32_t index = s.open[--s.open_count];
        const tw_instruction *at = &binary->instructions[index];
        if (tw_is_branch(at->opcode) || at->opcode == TW_OP_JUMP || at->opcode == TW_OP_JAL) {
            visit(&s, at->imm);
        }
        const bool returns = at->opcode == TW_OP_JALR && at->rd == TW_NO_REGISTER;
        const bool exits = at->opcode == TW_OP_CALL && at->imm == TW_CALL_EXIT;
        if (!returns && !exits && at->opcode != TW_OP_JUMP && at->opcode != TW_OP_STAY && at->opcode != TW_OP_ILLEGAL) {
            visit(&s, index + (at->opcode == TW_OP_CALL ? 2 : 1));
        }
    }
    return s.reached;
}

uint32_t tw_find_supply(tw_check *check, const tw_processor_state *processor, tw_supply supply, uint32_t cb,
                        bool ahead) {
    const bool *reached = ahead ? reachable(check, processor) : NULL;
    answer best = NO;
    uint32_t pc = 0;
    for (uint32_t index = 0; best != YES && index < processor->binary->count; index++) {
        const answer found = !reached || reached[index] ? supplies(processor->binary, index, supply, cb) : NO;
        if (found > best) {
            best = found;
            pc = TW_CODE_BASE + 4 * index;
        }
    }
    return pc;
}

static bool reads(const tw_instruction *at, uint32_t reg) {
#define COUNT(name, arguments, result, order) arguments,
    static const uint8_t counts[] = {TW_CALLS(COUNT)};
#undef COUNT
    if (at->opcode == TW_OP_CALL) {
        return reg - TW_A0 < counts[at->imm];
    }
    /* A function that is called or returned to may read anything. */
    return at->rs1 == reg || at->rs2 == reg || at->opcode == TW_OP_JAL || at->opcode == TW_OP_JALR;
}

/* Whether every path from a branch overwrites a register before reading it. A search that grows too long says no. */
static bool is_forgotten(const tw_binary *binary, uint32_t branch, uint32_t reg) {
    uint32_t queue[LIVENESS_REACH + 2] = {branch + 1, binary->instructions[branch].imm};
    uint32_t count = 2;
    for (uint32_t done = 0; done < count; done++) {
        const tw_instruction *at = &binary->instructions[queue[done]];
        if (reads(at, reg) || count > LIVENESS_REACH) {
            return false;
        }
        const bool ends = (at->rd == reg && at->opcode != TW_OP_NOTE) || at->opcode == TW_OP_ILLEGAL ||
                          (at->opcode == TW_OP_CALL && at->imm == TW_CALL_EXIT);
        const uint32_t following = queue[done] + (at->opcode == TW_OP_CALL ? 2 : 1);
        const uint32_t next[2] = {at->opcode == TW_OP_JUMP ? at->imm : following, at->imm};
        for (uint32_t i = 0; !ends && i < 1U + tw_is_branch(at->opcode); i++) {
            uint32_t place = 0;
            while (place < count && queue[place] != next[i]) {
                place++;
            }
            queue[place] = next[i];
            count += place == count;
        }
    }
    return true;
}

bool tw_find_threshold(const tw_access *access, uint32_t *threshold) {
    const tw_processor_state *processor = access->processor;
    const uint32_t index = index_of(processor->pc);
    const tw_instruction *load = &processor->binary->instructions[index];
    const tw_instruction *branch = load + 1;
    if (load->opcode != TW_OP_LW || !tw_is_branch(branch->opcode) ||
        (branch->rs1 == load->rd) == (branch->rs2 == load->rd)) {
        return false;
    }
    const bool is_left = branch->rs1 == load->rd;
    const uint32_t other = processor->registers[is_left ? branch->rs2 : branch->rs1];
    if (branch->opcode == TW_OP_BEQ || branch->opcode == TW_OP_BNE) {
        *threshold = other == 0; /* only "is it still zero" is a threshold */
    } else {
        *threshold = other + !is_left;
    }
    return *threshold && *threshold <= INT32_MAX && access->value <= INT32_MAX && access->value >= *threshold &&
           is_forgotten(processor->binary, index + 1, load->rd);
}
