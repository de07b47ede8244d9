#include "riscv/poll_conditions.h"

#include <stddef.h>

/* In instructions. */
enum { LIVENESS_REACH = 96, TURN_REACH = 6, FETCH_REACH = 16, SEEN_BITS = 512 };

static bool reads(const tw_instruction *at, uint32_t reg) {
    if (at->opcode == TW_OP_ECALL) {
        return reg - TW_A0 < at->ecall.arguments;
    }
    /* A function that is called or returned to may read anything. */
    return at->rs1 == reg || at->rs2 == reg || at->opcode == TW_OP_JAL || at->opcode == TW_OP_JALR;
}

/* Marks an index. False if it may have been marked before. */
static bool is_new(uint64_t *seen, uint32_t index) {
    const uint64_t before = seen[index % SEEN_BITS / 64];
    seen[index % SEEN_BITS / 64] |= 1ULL << index % 64;
    return !(before >> index % 64 & 1);
}

/* Whether every path from a branch overwrites a register before reading it. A search that grows too long says no. */
static bool is_dead_after(const tw_code *code, uint32_t branch, uint32_t reg) {
    uint32_t queue[LIVENESS_REACH + 2] = {branch + 1, code->instructions[branch].imm};
    uint32_t count = 2;
    uint64_t seen[SEEN_BITS / 64] = {0}; /* by index, to spare most searches of the queue */
    is_new(seen, queue[0]);
    is_new(seen, queue[1]);
    for (uint32_t done = 0; done < count; done++) {
        const tw_instruction *at = &code->instructions[queue[done]];
        if (reads(at, reg) || count > LIVENESS_REACH) {
            return false;
        }
        const bool ends = (at->rd == reg && at->opcode != TW_OP_HINT) || at->opcode == TW_OP_ILLEGAL ||
                          (at->opcode == TW_OP_ECALL && (at->ecall.flags & TW_ECALL_EXITS));
        const uint32_t following = queue[done] + (at->opcode == TW_OP_ECALL ? 2 : 1);
        const uint32_t next[2] = {at->opcode == TW_OP_JUMP ? at->imm : following, at->imm};
        for (uint32_t i = 0; !ends && i < 1U + tw_is_branch(at->opcode); i++) {
            uint32_t place = is_new(seen, next[i]) ? count : 0;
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
static const tw_instruction *next_poll(const tw_code *code, uint32_t index, uint32_t reach) {
    for (; reach && index < code->count; reach--) {
        const tw_instruction *at = &code->instructions[index];
        if (tw_is_load(at->opcode) && (at->flags & TW_ACCESS_LOOPS)) {
            return at;
        }
        if (tw_is_branch(at->opcode) || at->opcode == TW_OP_JAL || at->opcode == TW_OP_JALR) {
            break;
        }
        index = at->opcode == TW_OP_JUMP ? at->imm : index + (at->opcode == TW_OP_ECALL ? 2 : 1);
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
static const tw_instruction *poll_if_unequal(const tw_code *code, const tw_instruction *branch) {
    if (!branch || (branch->opcode != TW_OP_BEQ && branch->opcode != TW_OP_BNE)) {
        return NULL;
    }
    const uint32_t following = (uint32_t)(branch - code->instructions) + 1;
    return next_poll(code, branch->opcode == TW_OP_BNE ? branch->imm : following, TURN_REACH);
}

/* Whether a load is a turn of `while (*flag != n)`. The first, which compilers peel off, tests against the same n. */
static bool spins_until_equal(const tw_code *code, const tw_instruction *load, const tw_instruction *branch) {
    const tw_instruction *again = poll_if_unequal(code, branch);
    const tw_instruction *its_test = again ? test_of(again) : NULL;
    return its_test && again->imm == load->imm && poll_if_unequal(code, its_test) == again &&
           its_test->rs1 + its_test->rs2 - again->rd == branch->rs1 + branch->rs2 - load->rd;
}

tw_flag_wait tw_wait_of_load(const tw_code *code, const tw_scalar_access *scalar) {
    const tw_processor_state *processor = scalar->processor;
    const tw_instruction *load = tw_instruction_at(code, processor->pc);
    const tw_instruction *branch = load->opcode == TW_OP_LW && (scalar->flags & TW_ACCESS_LOOPS) ? test_of(load) : NULL;
    const tw_flag_wait seen = {scalar->address & ~3U, TW_UNTIL_SEEN, 0};
    if (!branch) {
        return seen;
    }
    const uint32_t other = other_operand(processor, load, branch);
    const bool tests_equality = branch->opcode == TW_OP_BEQ || branch->opcode == TW_OP_BNE;
    if (scalar->value == other && spins_until_equal(code, load, branch)) {
        return (tw_flag_wait){seen.address, TW_UNTIL_EQUAL, other};
    }
    /* Of the other tests for equality, only "is it still zero" has a threshold. A value that is used again tells its
     * processor more than that the threshold was reached. */
    const uint32_t threshold = tests_equality ? other == 0 : other + (branch->rs2 == load->rd);
    const bool is_reached = threshold && scalar->value >= threshold && scalar->value <= INT32_MAX;
    return is_reached && is_dead_after(code, (uint32_t)(branch - code->instructions), load->rd)
               ? (tw_flag_wait){seen.address, TW_UNTIL_AT_LEAST, threshold}
               : seen;
}

bool tw_load_starts_update(const tw_code *code, const tw_scalar_access *scalar) {
    const tw_instruction *load = tw_instruction_at(code, scalar->processor->pc);
    if (scalar->flags & TW_ACCESS_DECIDES) {
        return false;
    }
    const tw_instruction *at = load + 1;
    while (tw_is_arithmetic(at->opcode) && at - load < TURN_REACH) {
        at++;
    }
    return tw_is_store(at->opcode) && at->rs1 == load->rs1 && at->imm == load->imm;
}

bool tw_read_feeds_poll(const tw_code *code, const tw_processor_state *processor) {
    return next_poll(code, (processor->pc - code->base) / 4, FETCH_REACH) != NULL;
}

/* Such a loop is what remains of a poll when the compiler has hoisted its load. */
bool tw_is_in_empty_loop(const tw_code *code, const tw_processor_state *processor) {
    const tw_instruction *at = tw_instruction_at(code, processor->pc);
    return at->opcode == TW_OP_STAY || (tw_is_branch(at->opcode) && &code->instructions[at->imm] == at);
}
