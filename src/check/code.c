#include "check/code.h"

#include "base/numbers.h"
#include "chip/decode.h"

enum { FLAGS_ARGUMENT = 4 };

typedef enum { NO, PERHAPS, YES } answer;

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
    visit(&s, tw_index_of(processor->pc));
    for (uint32_t i = 0; i < tw_min(processor->depth, TW_MAX_CALL_DEPTH); i++) {
        visit(&s, tw_index_of(processor->callers[i]) + 1);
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

static uint32_t search_supply(tw_check *check, const tw_processor_state *processor, tw_supply supply, uint32_t cb,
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

/* Many cores are blocked at one site, so answers are kept. */
uint32_t tw_find_supply(tw_check *check, const tw_processor_state *processor, tw_supply supply, uint32_t cb,
                        bool ahead) {
    const uint64_t question = tw_mix(tw_mix(tw_spot_of(check, processor).site, (uint64_t)cb << 32), 2 * supply + ahead);
    uint32_t *known = tw_map_at(&check->store, &check->supplies, question);
    if (!*known) {
        *known = 1 + search_supply(check, processor, supply, cb, ahead);
    }
    return *known - 1;
}
