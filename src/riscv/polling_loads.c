/* Finds the polling loads of a binary: those whose value decides a branch, and to which control can return without
 * changing their address. Every search is bounded, so a large binary costs no more than its length. */
#include <stdlib.h>

#include "base/numbers.h"
#include "riscv/control_flow.h"

enum {
    FLAG_ARRAY_REACH = 48, /* instructions of a loop that invalidates the cache and scans several flags */
    WAIT_BODY_REACH = 128, /* instructions that a search for the rest of a wait visits */
    BARE_TURN = 3,         /* instructions of a loop that does nothing but look */
    FIRST_TURN_REACH = 16  /* instructions from a loop's first turn, which compilers peel off, to the loop */
};

#define POLLS (TW_ACCESS_DECIDES | TW_ACCESS_POLLS | TW_ACCESS_LOOPS)

static bool may_poll(const tw_instruction *at) { return tw_is_load(at->opcode) && at->rs1 != TW_SP; }

/* Whether a loop moves a register on from one turn to the next, as a walk over an array does. */
static bool steps(tw_flow *g, uint32_t load, uint32_t reg) {
    tw_flow_explore(g, load, tw_register_bit(reg), TW_PAST_ALL, FLAG_ARRAY_REACH);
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
static uint32_t turn_length(tw_flow *g, uint32_t load, tw_extent how_far) {
    const uint32_t roots = tw_flow_address_roots(g, load, false);
    const uint32_t base = tw_register_bit(g->code[load].rs1);
    const uint32_t far_roots = tw_flow_address_roots(g, load, true);
    uint32_t length = tw_flow_distance(g, load, load, base, how_far, TW_LOOP_REACH);
    if (roots != base) {
        length = tw_min(length, tw_flow_distance(g, load, load, roots, how_far, TW_LOOP_REACH));
    }
    if (far_roots == roots) {
        return length;
    }
    for (uint32_t left = roots; left; left &= left - 1) {
        if (steps(g, load, (uint32_t)__builtin_ctz(left))) {
            return length;
        }
    }
    return tw_min(length, tw_flow_distance(g, load, load, far_roots, how_far, TW_LOOP_REACH));
}

static bool loads_same_address(const tw_flow *g, uint32_t load, uint32_t other) {
    const tw_instruction *a = &g->code[load];
    const tw_instruction *b = &g->code[other];
    return a->opcode == b->opcode && a->imm == b->imm &&
           (a->rs1 == b->rs1 || tw_flow_address_roots(g, load, true) == tw_flow_address_roots(g, other, true));
}

/* The shortest way from a load through its nearest invalidation to another look at its address. */
static uint32_t fenced_turn_length(tw_flow *g, uint32_t load) {
    tw_flow_explore(g, load, 0, TW_UP_TO_INVALIDATIONS, WAIT_BODY_REACH);
    uint32_t nearest = 1;
    while (nearest < g->reached_count && !tw_flow_invalidates(g, &g->code[g->reached[nearest]])) {
        ++nearest;
    }
    if (nearest == g->reached_count) {
        return TW_UNREACHED;
    }
    const uint32_t first_leg = g->distances[nearest];
    tw_flow_explore(g, g->reached[nearest], 0, TW_PAST_ALL, FIRST_TURN_REACH);
    for (uint32_t i = 1; i < g->reached_count; ++i) {
        if (loads_same_address(g, load, g->reached[i])) {
            return first_leg + g->distances[i];
        }
    }
    return TW_UNREACHED;
}

/* Whether the next look at a load's address is in a loop of its own, which invalidates on every turn and need
 * make no call. */
static bool enters_fenced_loop(tw_flow *g, uint32_t load) {
    tw_flow_explore(g, load, 0, TW_PAST_ALL, WAIT_BODY_REACH);
    for (uint32_t i = 1; i < g->reached_count; ++i) {
        const uint32_t later = g->reached[i];
        if (later != load && loads_same_address(g, load, later) &&
            tw_flow_decides(g, later, g->code[later].rd, false)) {
            const uint64_t way_there = g->distances[i];
            return turn_length(g, later, TW_UP_TO_INVALIDATIONS) == TW_UNREACHED &&
                   turn_length(g, later, TW_UP_TO_CALLS) <
                       way_there + tw_flow_distance(g, later, load, 0, TW_PAST_ALL, TW_LOOP_REACH);
        }
    }
    return false;
}

/* A wait that is over at its first look passes no invalidation, so an outer loop may return to it without one. The
 * wait's own turn is the shortest, or the loop from which that look was peeled. */
static bool is_fenced(tw_flow *g, uint32_t load) {
    const uint32_t unfenced = turn_length(g, load, TW_UP_TO_INVALIDATIONS);
    return unfenced == TW_UNREACHED || fenced_turn_length(g, load) < unfenced ||
           (unfenced > BARE_TURN && enters_fenced_loop(g, load));
}

/* Whether a loop that need do nothing else runs a fence between one pass through an instruction and the next. */
static bool spins_through_fence(tw_flow *g, uint32_t index) {
    tw_flow_explore(g, index, 0, TW_UP_TO_CALLS, FLAG_ARRAY_REACH);
    for (uint32_t i = 1; i < g->reached_count; ++i) {
        if (g->code[g->reached[i]].opcode == TW_OP_FENCE) {
            return tw_flow_leads_to(g, g->reached[i], index, TW_UP_TO_CALLS, FLAG_ARRAY_REACH);
        }
    }
    return false;
}

/* A short loop that runs a fence and then this load: the address may change, but the author is polling. */
static bool scans_flags(tw_flow *g, uint32_t load) {
    if (!tw_flow_leads_to(g, load, load, TW_PAST_ALL, FLAG_ARRAY_REACH / 2)) {
        return false;
    }
    for (uint32_t before = 1; before <= tw_min(load, FIRST_TURN_REACH); ++before) {
        const uint32_t fence = load - before;
        if (tw_is_branch(g->code[fence].opcode)) {
            break; /* that fence may belong to a loop of its own */
        }
        if (g->code[fence].opcode == TW_OP_FENCE) {
            return tw_flow_leads_to(g, load, fence, TW_PAST_ALL, FLAG_ARRAY_REACH);
        }
    }
    return spins_through_fence(g, load);
}

static uint16_t flags_in_loop(tw_flow *g, uint32_t load) {
    if (!tw_flow_decides(g, load, g->code[load].rd, false)) {
        return 0;
    }
    if (turn_length(g, load, TW_PAST_ALL) != TW_UNREACHED) {
        return is_fenced(g, load) ? POLLS | TW_ACCESS_FENCED : POLLS;
    }
    return scans_flags(g, load) ? POLLS | TW_ACCESS_FENCED : TW_ACCESS_DECIDES;
}

/* A load just before a polling loop, of the same address, is that loop's first turn and takes its flags. */
static void mark_first_turn(tw_flow *g, uint32_t load) {
    tw_flow_explore(g, load, 0, TW_PAST_ALL, FIRST_TURN_REACH);
    for (uint32_t i = 1; i < g->reached_count; ++i) {
        const uint32_t later = g->reached[i];
        if (later != load && (g->code[later].flags & TW_ACCESS_LOOPS) && loads_same_address(g, load, later)) {
            g->code[load].flags = g->code[later].flags;
            return;
        }
    }
}

/* An outer loop's invalidation does not serve the first turn of a wait that has none. */
static void mark_unfenced_first_turn(tw_flow *g, uint32_t load) {
    tw_flow_explore(g, load, 0, TW_UP_TO_INVALIDATIONS, 2 * FIRST_TURN_REACH);
    for (uint32_t i = 1; i < g->reached_count; ++i) {
        const uint32_t later = g->reached[i];
        if (g->code[later].flags == POLLS && loads_same_address(g, load, later)) {
            const uint32_t unfenced = turn_length(g, later, TW_UP_TO_INVALIDATIONS);
            g->code[load].flags = unfenced < fenced_turn_length(g, load) ? POLLS : g->code[load].flags;
            return;
        }
    }
}

/* A short function polls for a loop that tests its result and invalidates the cache on each turn, there or itself. */
static void mark_helper(tw_flow *g, uint32_t call) {
    const tw_instruction *at = &g->code[call];
    const uint32_t end = tw_flow_end_of_helper(g, at);
    if (!tw_flow_decides(g, call, TW_A0, false) || !tw_flow_leads_to(g, call, call, TW_PAST_ALL, TW_LOOP_REACH) ||
        !(tw_flow_invalidates(g, at) || spins_through_fence(g, call))) {
        return;
    }
    for (uint32_t index = at->imm; index < end; ++index) {
        tw_instruction *load = &g->code[index];
        if (may_poll(load) && !(load->flags & TW_ACCESS_POLLS) && tw_flow_decides(g, index, load->rd, true)) {
            load->flags = POLLS | TW_ACCESS_FENCED;
        }
    }
}

static void mark_loads(tw_flow *g) {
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
        } else if (instructions[i].flags & TW_ACCESS_FENCED) {
            mark_unfenced_first_turn(g, i);
        } else if (instructions[i].opcode == TW_OP_JAL) {
            mark_helper(g, i);
        }
    }
}

bool tw_find_polling_loads(tw_code *code) {
    const uint32_t count = code->count;
    tw_flow g = {.code = code->instructions, .count = count};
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
