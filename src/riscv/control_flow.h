/* Searches along the control flow of decoded code. Those on a tw_flow are bounded, and stay within one function. */
#pragma once

#include "base/arena.h"
#include "riscv/decode.h"
#include "sim/processor_state.h"

enum { TW_LOOP_REACH = 2048 }; /* the most instructions that a search visits */

#define TW_UNREACHED UINT32_MAX

typedef struct {
    tw_instruction *code;
    uint32_t count;
    bool *is_target;   /* of a branch or a jump */
    uint32_t *visited; /* the number of the last search that reached each instruction */
    uint32_t search;
    uint32_t reached[TW_LOOP_REACH + 2], distances[TW_LOOP_REACH + 2]; /* by the last search, nearest first */
    uint32_t reached_count;
} tw_flow;

typedef enum { TW_PAST_ALL, TW_UP_TO_INVALIDATIONS, TW_UP_TO_CALLS } tw_extent;

static inline uint32_t tw_register_bit(uint32_t reg) { return reg == 0 || reg == TW_NO_REGISTER ? 0 : 1U << reg; }

/* Where the short function ends that an instruction calls. If it calls none, that is where it would start. */
uint32_t tw_flow_end_of_helper(const tw_flow *g, const tw_instruction *at);

bool tw_flow_invalidates(const tw_flow *g, const tw_instruction *at);

/* Whether what an instruction leaves in `reg` decides a branch or, if `or_result`, is its function's result. */
bool tw_flow_decides(const tw_flow *g, uint32_t source, uint32_t reg, bool or_result);

/* The registers from which the instructions just before a load compute its address. */
uint32_t tw_flow_address_roots(const tw_flow *g, uint32_t load, bool past_targets);

/* Visits what follows `start`, nearest first, but not beyond an instruction that writes one of `kept`. It stops at
 * `goal` and returns the distance to that, in instructions, or TW_UNREACHED. */
uint32_t tw_flow_distance(tw_flow *g, uint32_t start, uint32_t goal, uint32_t kept, tw_extent how_far, uint32_t reach);

static inline void tw_flow_explore(tw_flow *g, uint32_t start, uint32_t kept, tw_extent how_far, uint32_t reach) {
    tw_flow_distance(g, start, TW_UNREACHED, kept, how_far, reach);
}

static inline bool tw_flow_leads_to(tw_flow *g, uint32_t from, uint32_t to, tw_extent how_far, uint32_t reach) {
    return tw_flow_distance(g, from, to, 0, how_far, reach) != TW_UNREACHED;
}

/* Whether the instructions that lead straight to `index` leave a constant in a register. */
bool tw_flow_constant_before(const tw_code *code, uint32_t index, uint32_t reg, uint32_t *value);

/* A flag for each instruction that can follow the processor's, in its function, its callees or its callers. NULL if
 * there is no memory. */
const bool *tw_flow_reachable(const tw_code *code, const tw_processor_state *processor, tw_arena *arena);
