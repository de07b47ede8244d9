#include "check/polls.h"

#include "chip/decode.h"

/* In instructions. */
enum { LIVENESS_REACH = 96, TURN_REACH = 6, FETCH_REACH = 16 };

static bool reads(const tw_instruction *at, uint32_t reg) {
    if (at->opcode == TW_OP_CALL) {
        return reg - TW_A0 < tw_argument_count(at->imm);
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

/* The first polling load that comes within `reach` of an instruction with no branch on the way, or NULL. */
static const tw_instruction *next_poll(const tw_binary *binary, uint32_t index, uint32_t reach) {
    for (; reach && index < binary->count; reach--) {
        const tw_instruction *at = &binary->instructions[index];
        if (tw_is_load(at->opcode) && (at->flags & TW_ACCESS_LOOPS)) {
            return at;
        }
        if (tw_is_branch(at->opcode) || at->opcode == TW_OP_JAL || at->opcode == TW_OP_JALR) {
            break;
        }
        index = at->opcode == TW_OP_JUMP ? at->imm : index + (at->opcode == TW_OP_CALL ? 2 : 1);
    }
    return NULL;
}

/* The branch that tests a load's value, if only constants are made in between, or else NULL. */
static const tw_instruction *test_of(const tw_instruction *load) {
    const tw_instruction *at = load + 1;
    while (at->opcode == TW_OP_ADD_I && at->rs1 == 0 && at->rd != load->rd) {
        at++;
    }
    return tw_is_branch(at->opcode) && (at->rs1 == load->rd) != (at->rs2 == load->rd) ? at : NULL;
}

static uint32_t other_operand(const tw_processor_state *processor, const tw_instruction *load,
                              const tw_instruction *branch) {
    const uint32_t reg = branch->rs1 == load->rd ? branch->rs2 : branch->rs1;
    uint32_t value = processor->registers[reg];
    for (const tw_instruction *at = load + 1; at < branch; at++) {
        value = at->rd == reg ? at->imm : value;
    }
    return value;
}

/* The polling load that comes straight after a test for equality has failed, or NULL. */
static const tw_instruction *poll_if_unequal(const tw_binary *binary, const tw_instruction *branch) {
    if (!branch || (branch->opcode != TW_OP_BEQ && branch->opcode != TW_OP_BNE)) {
        return NULL;
    }
    const uint32_t following = (uint32_t)(branch - binary->instructions) + 1;
    return next_poll(binary, branch->opcode == TW_OP_BNE ? branch->imm : following, TURN_REACH);
}

/* Whether a load is a turn of `while (*flag != n)`. The first, which compilers peel off, tests against the same n. */
static bool spins_until_equal(const tw_binary *binary, const tw_instruction *load, const tw_instruction *branch) {
    const tw_instruction *again = poll_if_unequal(binary, branch);
    const tw_instruction *its_test = again ? test_of(again) : NULL;
    return its_test && again->imm == load->imm && poll_if_unequal(binary, its_test) == again &&
           its_test->rs1 + its_test->rs2 - again->rd == branch->rs1 + branch->rs2 - load->rd;
}

tw_flag_wait tw_wait_of_load(const tw_access *access) {
    const tw_processor_state *processor = access->processor;
    const tw_binary *binary = processor->binary;
    const tw_instruction *load = &binary->instructions[tw_index_of(processor->pc)];
    const tw_instruction *branch = load->opcode == TW_OP_LW && (access->flags & TW_ACCESS_LOOPS) ? test_of(load) : NULL;
    const tw_flag_wait seen = {access->address & ~3U, TW_UNTIL_SEEN, 0};
    if (!branch) {
        return seen;
    }
    const uint32_t other = other_operand(processor, load, branch);
    const bool tests_equality = branch->opcode == TW_OP_BEQ || branch->opcode == TW_OP_BNE;
    if (access->value == other && spins_until_equal(binary, load, branch)) {
        return (tw_flag_wait){seen.address, TW_UNTIL_EQUAL, other};
    }
    /* Of the other tests for equality, only "is it still zero" has a threshold. A value that is used again tells its
     * processor more than that the threshold was reached. */
    const uint32_t threshold = tests_equality ? other == 0 : other + (branch->rs2 == load->rd);
    const bool is_reached = threshold && access->value >= threshold && access->value <= INT32_MAX;
    return is_reached && is_forgotten(binary, (uint32_t)(branch - binary->instructions), load->rd)
               ? (tw_flag_wait){seen.address, TW_UNTIL_AT_LEAST, threshold}
               : seen;
}

bool tw_load_starts_update(const tw_access *access) {
    const tw_instruction *load = &access->processor->binary->instructions[tw_index_of(access->processor->pc)];
    if (access->flags & TW_ACCESS_DECIDES) {
        return false;
    }
    const tw_instruction *at = load + 1;
    while (tw_is_arithmetic(at->opcode) && at - load < TURN_REACH) {
        at++;
    }
    return tw_is_store(at->opcode) && at->rs1 == load->rs1 && at->imm == load->imm;
}

bool tw_read_feeds_poll(const tw_processor_state *processor) {
    return next_poll(processor->binary, tw_index_of(processor->pc), FETCH_REACH) != NULL;
}
