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
    FIRST_TURN_REACH = 16  /* instructions from a loop's first turn, which compilers peel off, to the loop */
};

#define CALLER_SAVED 0xF003FCE2U

typedef struct {
    tw_instruction *code;
    uint32_t count;
    uint32_t *visited; /* the number of the last search that reached each instruction */
    uint32_t search;
    uint32_t reached[LOOP_REACH + 2];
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

/* On the card these two calls end by invalidating the cache. */
static bool invalidates(const tw_instruction *at) {
    return at->opcode == TW_OP_FENCE ||
           (at->opcode == TW_OP_CALL && (at->imm == TW_CALL_NOC_WAIT || at->imm == TW_CALL_SEMAPHORE_WAIT));
}

/* Within one function. Returns how many. */
static uint32_t successors(const graph *g, uint32_t index, uint32_t next[2]) {
    const tw_instruction *at = &g->code[index];
    const bool returns = at->opcode == TW_OP_JALR && !is_function_call(at);
    if (at->opcode == TW_OP_ILLEGAL || at->opcode == TW_OP_STAY || returns) {
        return 0;
    }
    next[0] = at->opcode == TW_OP_JUMP ? at->imm : index + (at->opcode == TW_OP_CALL ? 2 : 1);
    next[1] = at->imm;
    return tw_is_branch(at->opcode) ? 2 : 1;
}

static bool decides(const graph *g, uint32_t load) {
    struct {
        uint32_t index, holders, steps;
    } paths[DECISION_REACH] = {{load + 1, bit(g->code[load].rd), 0}};
    uint32_t open = 1;
    for (uint32_t budget = 8 * DECISION_REACH; open && budget; --budget) {
        --open;
        const uint32_t index = paths[open].index;
        const uint32_t steps = paths[open].steps;
        const tw_instruction *at = &g->code[index];
        const bool uses = paths[open].holders & (bit(at->rs1) | bit(at->rs2));
        if (uses && tw_is_branch(at->opcode)) {
            return true;
        }
        const uint32_t passed_on = uses && tw_is_arithmetic(at->opcode) ? bit(at->rd) : 0;
        const uint32_t holders = (paths[open].holders & ~written_by(at)) | passed_on;
        uint32_t next[2];
        for (uint32_t i = successors(g, index, next); i-- && holders && steps + 1 < DECISION_REACH;) {
            paths[open].index = next[i];
            paths[open].holders = holders;
            paths[open++].steps = steps + 1;
        }
    }
    return false;
}

/* The registers from which the instructions just before a load compute its address. */
static uint32_t address_roots(const graph *g, uint32_t load) {
    uint32_t roots = bit(g->code[load].rs1);
    for (uint32_t index = load; index-- > 0 && load - index <= ADDRESS_REACH;) {
        const tw_instruction *at = &g->code[index];
        const bool computes = tw_is_arithmetic(at->opcode) || tw_is_load(at->opcode);
        if (!computes && at->opcode != TW_OP_FENCE) {
            break;
        }
        if (roots & bit(at->rd)) {
            roots = (roots & ~bit(at->rd)) | bit(at->rs1) | bit(at->rs2);
        }
    }
    return roots;
}

/* Visits what follows `start`, nearest first, but not beyond an instruction that writes one of `kept` or, if
 * `unfenced`, invalidates the cache. */
static void explore(graph *g, uint32_t start, uint32_t kept, bool unfenced, uint32_t reach) {
    ++g->search;
    g->reached[0] = start;
    g->reached_count = 1;
    for (uint32_t done = 0; done < g->reached_count && g->reached_count <= reach; ++done) {
        const tw_instruction *at = &g->code[g->reached[done]];
        if ((written_by(at) & kept) || (unfenced && invalidates(at))) {
            continue;
        }
        uint32_t next[2];
        for (uint32_t i = successors(g, g->reached[done], next); i--;) {
            if (g->visited[next[i]] != g->search) {
                g->visited[next[i]] = g->search;
                g->reached[g->reached_count++] = next[i];
            }
        }
    }
}

static bool leads_to(graph *g, uint32_t from, uint32_t to, uint32_t kept, bool unfenced, uint32_t reach) {
    explore(g, from, kept, unfenced, reach);
    return g->visited[to] == g->search;
}

static bool loops_unchanged(graph *g, uint32_t load, bool unfenced) {
    return leads_to(g, load, load, bit(g->code[load].rs1), unfenced, LOOP_REACH) ||
           leads_to(g, load, load, address_roots(g, load), unfenced, LOOP_REACH);
}

/* A short loop that runs a fence and then this load: the address may change, but the author is polling. */
static bool scans_flags(graph *g, uint32_t load) {
    if (!leads_to(g, load, load, 0, false, FLAG_ARRAY_REACH / 2)) {
        return false;
    }
    for (uint32_t before = 1; before <= tw_min(load, FIRST_TURN_REACH); ++before) {
        const uint32_t fence = load - before;
        if (tw_is_branch(g->code[fence].opcode)) {
            return false; /* that fence belongs to a loop of its own */
        }
        if (g->code[fence].opcode == TW_OP_FENCE) {
            return leads_to(g, load, fence, 0, false, FLAG_ARRAY_REACH);
        }
    }
    return false;
}

static uint16_t flags_in_loop(graph *g, uint32_t load) {
    const uint16_t polls = TW_ACCESS_DECIDES | TW_ACCESS_POLLS | TW_ACCESS_LOOPS;
    if (!decides(g, load)) {
        return 0;
    }
    if (loops_unchanged(g, load, false)) {
        return loops_unchanged(g, load, true) ? polls : polls | TW_ACCESS_FENCED;
    }
    return scans_flags(g, load) ? polls | TW_ACCESS_FENCED : TW_ACCESS_DECIDES;
}

/* A load just before a polling loop, of the same address, is that loop's first turn and takes its flags. */
static void mark_first_turn(graph *g, uint32_t load) {
    tw_instruction *first = &g->code[load];
    const uint32_t roots = address_roots(g, load);
    explore(g, load, 0, false, FIRST_TURN_REACH);
    for (uint32_t i = 1; i < g->reached_count; ++i) {
        const tw_instruction *later = &g->code[g->reached[i]];
        if (g->reached[i] != load && (later->flags & TW_ACCESS_LOOPS) && later->opcode == first->opcode &&
            later->imm == first->imm && (later->rs1 == first->rs1 || address_roots(g, g->reached[i]) == roots)) {
            first->flags = later->flags;
            return;
        }
    }
}

bool tw_find_polling_loads(tw_instruction *instructions, uint32_t count) {
    graph g = {.code = instructions, .count = count, .visited = calloc(count + 1, sizeof *g.visited)};
    if (!g.visited) {
        return false;
    }
    for (uint32_t i = 0; i < count; ++i) {
        if (tw_is_load(instructions[i].opcode) && instructions[i].rs1 != TW_SP) {
            instructions[i].flags = flags_in_loop(&g, i);
        }
    }
    for (uint32_t i = 0; i < count; ++i) {
        if (instructions[i].flags == TW_ACCESS_DECIDES) {
            mark_first_turn(&g, i);
        }
    }
    free(g.visited);
    return true;
}
