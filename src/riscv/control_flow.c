#include "riscv/control_flow.h"

#include "base/numbers.h"

enum {
    DECISION_REACH = 32, /* instructions from a load to the branch that it decides */
    ADDRESS_REACH = 8,   /* instructions before a load that may compute its address anew on each turn */
    HELPER_REACH = 32    /* instructions of a function that a loop calls */
};

#define CALLER_SAVED 0xF003FCE2U

static bool is_function_call(const tw_instruction *at) {
    return (at->opcode == TW_OP_JAL || at->opcode == TW_OP_JALR) && at->rd != TW_NO_REGISTER;
}

static uint32_t written_by(const tw_instruction *at) {
    if (at->opcode == TW_OP_ECALL) {
        return at->ecall.flags & TW_ECALL_HAS_RESULT ? tw_register_bit(TW_A0) : 0;
    }
    if (at->opcode == TW_OP_HINT) {
        return 0;
    }
    return is_function_call(at) ? CALLER_SAVED : tw_register_bit(at->rd);
}

static bool returns(const tw_instruction *at) { return at->opcode == TW_OP_JALR && !is_function_call(at); }

static bool invalidates_itself(const tw_instruction *at) {
    return at->opcode == TW_OP_FENCE || at->opcode == TW_OP_ATOMIC ||
           (at->opcode == TW_OP_ECALL && (at->ecall.flags & TW_ECALL_FENCES));
}

uint32_t tw_flow_end_of_helper(const tw_flow *g, const tw_instruction *at) {
    uint32_t end = at->imm;
    while (at->opcode == TW_OP_JAL && end < g->count && end - at->imm < HELPER_REACH && !returns(&g->code[end])) {
        ++end;
    }
    return end;
}

bool tw_flow_invalidates(const tw_flow *g, const tw_instruction *at) {
    for (uint32_t index = tw_flow_end_of_helper(g, at); index-- > at->imm;) {
        if (invalidates_itself(&g->code[index])) {
            return true;
        }
    }
    return invalidates_itself(at);
}

/* Within one function. Returns how many. */
static uint32_t successors(const tw_flow *g, uint32_t index, uint32_t next[2]) {
    const tw_instruction *at = &g->code[index];
    if (at->opcode == TW_OP_ILLEGAL || at->opcode == TW_OP_UNDECODED || at->opcode == TW_OP_STAY || returns(at)) {
        return 0;
    }
    next[0] = at->opcode == TW_OP_JUMP ? at->imm : index + (at->opcode == TW_OP_ECALL ? 2 : 1);
    next[1] = at->imm;
    return tw_is_branch(at->opcode) ? 2 : 1;
}

/* The registers and the stack slot that hold something computed from a value. */
typedef struct {
    uint32_t index, holders, slot, steps;
} path;

static path follow(path from, const tw_instruction *at) {
    const bool uses = from.holders & (tw_register_bit(at->rs1) | tw_register_bit(at->rs2));
    const bool reloads = tw_is_load(at->opcode) && at->rs1 == TW_SP && at->imm == from.slot;
    if (tw_is_store(at->opcode) && at->rs1 == TW_SP && uses) {
        from.slot = at->imm;
    }
    from.holders &= ~written_by(at);
    from.holders |= reloads || (uses && tw_is_arithmetic(at->opcode)) ? tw_register_bit(at->rd) : 0;
    ++from.steps;
    return from;
}

bool tw_flow_decides(const tw_flow *g, uint32_t source, uint32_t reg, bool or_result) {
    path paths[DECISION_REACH] = {{source + 1, tw_register_bit(reg), TW_UNREACHED, 0}};
    uint32_t open = 1;
    for (uint32_t budget = 8 * DECISION_REACH; open && budget; --budget) {
        const path from = paths[--open];
        const tw_instruction *at = &g->code[from.index];
        if (tw_is_branch(at->opcode) ? from.holders & (tw_register_bit(at->rs1) | tw_register_bit(at->rs2))
                                     : or_result && returns(at) && (from.holders & tw_register_bit(TW_A0))) {
            return true;
        }
        const path after = follow(from, at);
        const bool goes_on = (after.holders || after.slot != TW_UNREACHED) && after.steps < DECISION_REACH;
        uint32_t next[2];
        for (uint32_t i = successors(g, from.index, next); i-- && goes_on;) {
            paths[open] = after;
            paths[open++].index = next[i];
        }
    }
    return false;
}

uint32_t tw_flow_address_roots(const tw_flow *g, uint32_t load, bool past_targets) {
    uint32_t roots = tw_register_bit(g->code[load].rs1);
    for (uint32_t index = load; index-- > 0 && load - index <= ADDRESS_REACH;) {
        const tw_instruction *at = &g->code[index];
        const bool computes = tw_is_arithmetic(at->opcode) || tw_is_load(at->opcode);
        if ((!computes && at->opcode != TW_OP_FENCE) || (g->is_target[index + 1] && !past_targets)) {
            break;
        }
        if (roots & tw_register_bit(at->rd)) {
            roots = (roots & ~tw_register_bit(at->rd)) | tw_register_bit(at->rs1) | tw_register_bit(at->rs2);
        }
    }
    return roots;
}

static bool ends_search(const tw_flow *g, const tw_instruction *at, tw_extent how_far) {
    return how_far == TW_UP_TO_CALLS ? at->opcode == TW_OP_ECALL
                                     : how_far == TW_UP_TO_INVALIDATIONS && tw_flow_invalidates(g, at);
}

uint32_t tw_flow_distance(tw_flow *g, uint32_t start, uint32_t goal, uint32_t kept, tw_extent how_far, uint32_t reach) {
    ++g->search;
    g->reached[0] = start;
    g->distances[0] = 0;
    g->reached_count = 1;
    for (uint32_t done = 0; done < g->reached_count && g->reached_count <= reach; ++done) {
        const tw_instruction *at = &g->code[g->reached[done]];
        if ((kept && (written_by(at) & kept)) || ends_search(g, at, how_far)) {
            continue;
        }
        uint32_t next[2];
        for (uint32_t i = successors(g, g->reached[done], next); i--;) {
            if (next[i] == goal) {
                return g->distances[done] + 1;
            }
            if (g->visited[next[i]] != g->search) {
                g->visited[next[i]] = g->search;
                g->distances[g->reached_count] = g->distances[done] + 1;
                g->reached[g->reached_count++] = next[i];
            }
        }
    }
    return TW_UNREACHED;
}

bool tw_flow_constant_before(const tw_code *code, uint32_t index, uint32_t reg, uint32_t *value) {
    while (index-- > 0) {
        const tw_instruction *at = &code->instructions[index];
        if (at->opcode == TW_OP_JUMP || at->opcode == TW_OP_JAL || at->opcode == TW_OP_JALR) {
            return false;
        }
        if (at->rd == reg && at->opcode != TW_OP_HINT) {
            *value = at->imm;
            return at->opcode == TW_OP_ADD_I && at->rs1 == 0;
        }
    }
    return false;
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

const bool *tw_flow_reachable(const tw_code *code, const tw_processor_state *processor, tw_arena *arena) {
    search s = {TW_ARENA_NEW(arena, bool, code->count), TW_ARENA_NEW(arena, uint32_t, code->count), 0, code->count};
    if (!s.reached || !s.open) {
        return NULL;
    }
    visit(&s, (processor->pc - code->base) / 4);
    for (uint32_t i = 0; i < tw_min(processor->depth, TW_MAX_CALL_DEPTH); i++) {
        visit(&s, (processor->callers[i] - code->base) / 4 + 1);
    }
    while (s.open_count) {
        const uint32_t index = s.open[--s.open_count];
        const tw_instruction *at = &code->instructions[index];
        if (tw_is_branch(at->opcode) || at->opcode == TW_OP_JUMP || at->opcode == TW_OP_JAL) {
            visit(&s, at->imm);
        }
        const bool exits = at->opcode == TW_OP_ECALL && (at->ecall.flags & TW_ECALL_EXITS);
        if (!returns(at) && !exits && at->opcode != TW_OP_JUMP && at->opcode != TW_OP_STAY &&
            at->opcode != TW_OP_ILLEGAL) {
            visit(&s, index + (at->opcode == TW_OP_ECALL ? 2 : 1));
        }
    }
    return s.reached;
}
