/* Finds the polling loads of a binary: those whose value decides a branch, and to which control can return without
 * changing their address. Every search is bounded, so a large binary costs no more than its length. */
#include <stdlib.h>

#include "base/numbers.h"
#include "chip/decode.h"
#include "chip/events.h"

enum {
    DECISION_REACH = 32,   /* instructions from a load to the branch that it decides */
    ADDRESS_REACH = 8,     /* instructions before a load that may compute its address anew on each turn */
    LOOP_REACH = 2048,     /* instructions that a search for a loop visits */
    FLAG_ARRAY_REACH = 48, /* instructions of a loop that invalidates the cache and scans several flags */
    HELPER_REACH = 32,     /* instructions of a function that a polling loop calls */
    FIRST_TURN_REACH = 16  /* instructions from a loop's first turn, which compilers peel off, to the loop */
};

#define CALLER_SAVED 0xF003FCE2U
#define POLLS (TW_ACCESS_DECIDES | TW_ACCESS_POLLS | TW_ACCESS_LOOPS)
#define UNREACHED UINT32_MAX

typedef struct {
    tw_instruction *code;
    uint32_t count;
    uint32_t *visited; /* the number of the last search that reached each instruction */
    bool *is_target;   /* of a branch or a jump */
    uint32_t search;
    uint32_t reached[LOOP_REACH + 2], distances[LOOP_REACH + 2];
    uint32_t reached_count;
} graph;

static uint32_t bit(uint32_t reg) { return reg == 0 || reg == TW_NO_REGISTER ? 0 : 1U << reg; }

static bool is_function_call(const tw_instruction *at) {
    return (at->opcode == TW_OP_JAL || at->opcode == TW_OP_JALR) && at->rd != TW_NO_REGISTER;
}

static uint32_t written_by(const tw_instruction *at) {
#define HAS_RESULT(name, arguments, result, order) result,
    static const bool has_result[] = {TW_CALLS(HAS_RESULT)};
#undef HAS_RESULT
    if (at->opcode == TW_OP_CALL) {
        return has_result[at->imm] ? bit(TW_A0) : 0;
    }
    if (at->opcode == TW_OP_NOTE) {
        return 0;
    }
    return is_function_call(at) ? CALLER_SAVED : bit(at->rd);
}

static bool may_poll(const tw_instruction *at) { return tw_is_load(at->opcode) && at->rs1 != TW_SP; }

static bool returns(const tw_instruction *at) { return at->opcode == TW_OP_JALR && !is_function_call(at); }

/* On the card these two calls end by invalidating the cache. */
static bool invalidates_itself(const tw_instruction *at) {
    return at->opcode == TW_OP_FENCE ||
           (at->opcode == TW_OP_CALL && (at->imm == TW_CALL_NOC_WAIT || at->imm == TW_CALL_SEMAPHORE_WAIT));
}

/* Where the short function ends that an instruction calls. If it calls none, that is where it would start. */
static uint32_t end_of_helper(const graph *g, const tw_instruction *at) {
    uint32_t end = at->imm;
    while (at->opcode == TW_OP_JAL && end < g->count && end - at->imm < HELPER_REACH && !returns(&g->code[end])) {
        ++end;
    }
    return end;
}

static bool invalidates(const graph *g, const tw_instruction *at) {
    for (uint32_t index = end_of_helper(g, at); index-- > at->imm;) {
        if (invalidates_itself(&g->code[index])) {
            return true;
        }
    }
    return invalidates_itself(at);
}

/* Within one function. Returns how many. */
static uint32_t successors(const graph *g, uint32_t index, uint32_t next[2]) {
    const tw_instruction *at = &g->code[index];
    if (at->opcode == TW_OP_ILLEGAL || at->opcode == TW_OP_STAY || returns(at)) {
        return 0;
    }
    next[0] = at->opcode == TW_OP_JUMP ? at->imm : index + (at->opcode == TW_OP_CALL ? 2 : 1);
    next[1] = at->imm;
    return tw_is_branch(at->opcode) ? 2 : 1;
}

/* The registers and the stack slot that hold something computed from a value. */
typedef struct {
    uint32_t index, holders, slot, steps;
} path;

static path follow(path from, const tw_instruction *at) {
    const bool uses = from.holders & (bit(at->rs1) | bit(at->rs2));
    const bool reloads = tw_is_load(at->opcode) && at->rs1 == TW_SP && at->imm == from.slot;
    if (tw_is_store(at->opcode) && at->rs1 == TW_SP && uses) {
        from.slot = at->imm;
    }
    from.holders &= ~written_by(at);
    from.holders |= reloads || (uses && tw_is_arithmetic(at->opcode)) ? bit(at->rd) : 0;
    ++from.steps;
    return from;
}

/* Whether what an instruction leaves in `reg` decides a branch or, if `or_result`, is its function's result. */
static bool decides(const graph *g, uint32_t source, uint32_t reg, bool or_result) {
    path paths[DECISION_REACH] = {{source + 1, bit(reg), UNREACHED, 0}};
    uint32_t open = 1;
    for (uint32_t budget = 8 * DECISION_REACH; open && budget; --budget) {
        const path from = paths[--open];
        const tw_instruction *at = &g->code[from.index];
        if (tw_is_branch(at->opcode) ? from.holders & (bit(at->rs1) | bit(at->rs2))
                                     : or_result && returns(at) && (from.holders & bit(TW_A0))) {
            return true;
        }
        const path after = follow(from, at);
        const bool goes_on = (after.holders || after.slot != UNREACHED) && after.steps < DECISION_REACH;
        uint32_t next[2];
        for (uint32_t i = successors(g, from.index, next); i-- && goes_on;) {
            paths[open] = after;
            paths[open++].index = next[i];
        }
    }
    return false;
}

/* The registers from which the instructions just before a load compute its address. */
static uint32_t address_roots(const graph *g, uint32_t load, bool past_targets) {
    uint32_t roots = bit(g->code[load].rs1);
    for (uint32_t index = load; index-- > 0 && load - index <= ADDRESS_REACH;) {
        const tw_instruction *at = &g->code[index];
        const bool computes = tw_is_arithmetic(at->opcode) || tw_is_load(at->opcode);
        if ((!computes && at->opcode != TW_OP_FENCE) || (g->is_target[index + 1] && !past_targets)) {
            break;
        }
        if (roots & bit(at->rd)) {
            roots = (roots & ~bit(at->rd)) | bit(at->rs1) | bit(at->rs2);
        }
    }
    return roots;
}

typedef enum { PAST_ALL, UP_TO_INVALIDATIONS, UP_TO_CALLS } extent;

static bool ends_search(const graph *g, const tw_instruction *at, extent how_far) {
    return how_far == UP_TO_CALLS ? at->opcode == TW_OP_CALL : how_far == UP_TO_INVALIDATIONS && invalidates(g, at);
}

/* Visits what follows `start`, nearest first, but not beyond an instruction that writes one of `kept`. */
static void explore(graph *g, uint32_t start, uint32_t kept, extent how_far, uint32_t reach) {
    ++g->search;
    g->reached[0] = start;
    g->distances[0] = 0;
    g->reached_count = 1;
    for (uint32_t done = 0; done < g->reached_count && g->reached_count <= reach; ++done) {
        const tw_instruction *at = &g->code[g->reached[done]];
        if ((written_by(at) & kept) || ends_search(g, at, how_far)) {
            continue;
        }
        uint32_t next[2];
        for (uint32_t i = successors(g, g->reached[done], next); i--;) {
            if (g->visited[next[i]] != g->search) {
                g->visited[next[i]] = g->search;
                g->distances[g->reached_count] = g->distances[done] + 1;
                g->reached[g->reached_count++] = next[i];
            }
        }
    }
}

/* In instructions, or UNREACHED. */
static uint32_t distance(graph *g, uint32_t from, uint32_t to, uint32_t kept, extent how_far, uint32_t reach) {
    explore(g, from, kept, how_far, reach);
    for (uint32_t i = 1; g->visited[to] == g->search && i < g->reached_count; ++i) {
        if (g->reached[i] == to) {
            return g->distances[i];
        }
    }
    return UNREACHED;
}

static bool leads_to(graph *g, uint32_t from, uint32_t to, extent how_far, uint32_t reach) {
    return distance(g, from, to, 0, how_far, reach) != UNREACHED;
}

/* Whether a loop moves a register on from one turn to the next, as a walk over an array does. */
static bool steps(graph *g, uint32_t load, uint32_t reg) {
    explore(g, load, bit(reg), PAST_ALL, FLAG_ARRAY_REACH);
    for (uint32_t i = 1; i < g->reached_count; ++i) {
        const tw_instruction *at = &g->code[g->reached[i]];
        if (tw_is_arithmetic(at->opcode) && at->rd == reg && (at->rs1 == reg || at->rs2 == reg)) {
            return true;
        }
    }
    return false;
}

/* The shortest way back to a load that leaves its address as it is, or computes it anew from the same registers. A
 * compiler may put that computation before the loop and again at its end. */
static uint32_t turn_length(graph *g, uint32_t load, extent how_far) {
    const uint32_t roots = address_roots(g, load, false);
    uint32_t length = distance(g, load, load, bit(g->code[load].rs1), how_far, LOOP_REACH);
    length = tw_min(length, distance(g, load, load, roots, how_far, LOOP_REACH));
    for (uint32_t left = roots; left; left &= left - 1) {
        if (steps(g, load, (uint32_t)__builtin_ctz(left))) {
            return length;
        }
    }
    return tw_min(length, distance(g, load, load, address_roots(g, load, true), how_far, LOOP_REACH));
}

static bool loads_same_address(const graph *g, uint32_t load, uint32_t other) {
    const tw_instruction *a = &g->code[load];
    const tw_instruction *b = &g->code[other];
    return a->opcode == b->opcode && a->imm == b->imm &&
           (a->rs1 == b->rs1 || address_roots(g, load, true) == address_roots(g, other, true));
}

/* The shortest way from a load through its nearest invalidation to another look at its address. */
static uint32_t fenced_turn_length(graph *g, uint32_t load) {
    explore(g, load, 0, UP_TO_INVALIDATIONS, LOOP_REACH);
    uint32_t nearest = 1;
    while (nearest < g->reached_count && !invalidates(g, &g->code[g->reached[nearest]])) {
        ++nearest;
    }
    if (nearest == g->reached_count) {
        return UNREACHED;
    }
    const uint32_t first_leg = g->distances[nearest];
    explore(g, g->reached[nearest], 0, PAST_ALL, FIRST_TURN_REACH);
    for (uint32_t i = 1; i < g->reached_count; ++i) {
        if (loads_same_address(g, load, g->reached[i])) {
            return first_leg + g->distances[i];
        }
    }
    return UNREACHED;
}

/* A wait that is over at its first look passes no invalidation, so an outer loop may return to it without one. Only
 * the shortest turn is the wait's own. */
static bool is_fenced(graph *g, uint32_t load) {
    const uint32_t unfenced = turn_length(g, load, UP_TO_INVALIDATIONS);
    return unfenced == UNREACHED || fenced_turn_length(g, load) < unfenced;
}

/* Whether a loop that need do nothing else runs a fence between one pass through an instruction and the next. */
static bool spins_through_fence(graph *g, uint32_t index) {
    explore(g, index, 0, UP_TO_CALLS, FLAG_ARRAY_REACH);
    for (uint32_t i = 1; i < g->reached_count; ++i) {
        if (g->code[g->reached[i]].opcode == TW_OP_FENCE) {
            return leads_to(g, g->reached[i], index, UP_TO_CALLS, FLAG_ARRAY_REACH);
        }
    }
    return false;
}

/* A short loop that runs a fence and then this load: the address may change, but the author is polling. */
static bool scans_flags(graph *g, uint32_t load) {
    if (!leads_to(g, load, load, PAST_ALL, FLAG_ARRAY_REACH / 2)) {
        return false;
    }
    for (uint32_t before = 1; before <= tw_min(load, FIRST_TURN_REACH); ++before) {
        const uint32_t fence = load - before;
        if (tw_is_branch(g->code[fence].opcode)) {
            break; /* that fence may belong to a loop of its own */
        }
        if (g->code[fence].opcode == TW_OP_FENCE) {
            return leads_to(g, load, fence, PAST_ALL, FLAG_ARRAY_REACH);
        }
    }
    return spins_through_fence(g, load);
}

static uint16_t flags_in_loop(graph *g, uint32_t load) {
    if (!decides(g, load, g->code[load].rd, false)) {
        return 0;
    }
    if (turn_length(g, load, PAST_ALL) != UNREACHED) {
        return is_fenced(g, load) ? POLLS | TW_ACCESS_FENCED : POLLS;
    }
    return scans_flags(g, load) ? POLLS | TW_ACCESS_FENCED : TW_ACCESS_DECIDES;
}

/* A load just before a polling loop, of the same address, is that loop's first turn and takes its flags. */
static void mark_first_turn(graph *g, uint32_t load) {
    explore(g, load, 0, PAST_ALL, FIRST_TURN_REACH);
    for (uint32_t i = 1; i < g->reached_count; ++i) {
        const uint32_t later = g->reached[i];
        if (later != load && (g->code[later].flags & TW_ACCESS_LOOPS) && loads_same_address(g, load, later)) {
            g->code[load].flags = g->code[later].flags;
            return;
        }
    }
}

/* A short function polls for a loop that tests its result and invalidates the cache on each turn, there or itself. */
static void mark_helper(graph *g, uint32_t call) {
    const tw_instruction *at = &g->code[call];
    const uint32_t end = end_of_helper(g, at);
    if (!decides(g, call, TW_A0, false) || !leads_to(g, call, call, PAST_ALL, LOOP_REACH) ||
        !(invalidates(g, at) || spins_through_fence(g, call))) {
        return;
    }
    for (uint32_t index = at->imm; index < end; ++index) {
        tw_instruction *load = &g->code[index];
        if (may_poll(load) && !(load->flags & TW_ACCESS_POLLS) && decides(g, index, load->rd, true)) {
            load->flags = POLLS | TW_ACCESS_FENCED;
        }
    }
}

static void mark_loads(graph *g) {
    tw_instruction *instructions = g->code;
    const uint32_t count = g->count;
    for (uint32_t i = 0; i < count; ++i) {
        if (tw_is_branch(instructions[i].opcode) || instructions[i].opcode == TW_OP_JUMP) {
            g->is_target[instructions[i].imm] = true;
        }
    }
    for (uint32_t i = 0; i < count; ++i) {
        if (may_poll(&instructions[i])) {
            instructions[i].flags = flags_in_loop(g, i);
        }
    }
    for (uint32_t i = 0; i < count; ++i) {
        if (instructions[i].flags == TW_ACCESS_DECIDES) {
            mark_first_turn(g, i);
        } else if (instructions[i].opcode == TW_OP_JAL) {
            mark_helper(g, i);
        }
    }
}

bool tw_find_polling_loads(tw_instruction *instructions, uint32_t count) {
    graph g = {.code = instructions, .count = count};
    g.visited = calloc(count + 1, sizeof *g.visited);
    g.is_target = calloc(count + 1, sizeof *g.is_target);
    const bool has_memory = g.visited && g.is_target;
    if (has_memory) {
        mark_loads(&g);
    }
    free(g.visited);
    free(g.is_target);
    return has_memory;
}
