/* The check of one launch. Each part keeps its state behind a pointer of its own, made when it is first needed.
 *
 * All of it lies in one arena, so nothing has a destructor. A function that gets no memory gives up quietly: the arena
 * remembers, and listener.c stops the launch before the next event. */
#pragma once

#include "base/free_list.h"
#include "base/map.h"
#include "check/memory/tensors.h"
#include "check/rules/rules.h"
#include "sim/code_info.h"

/* An instruction with the calls that led to it. */
typedef struct {
    const tw_code_info *code;
    uint32_t pc, depth;
    uint32_t callers[TW_MAX_CALL_DEPTH];
} tw_call_stack;

/* A processor with one of the check's call stacks. Those count from 1, so a zeroed call site is none. */
typedef struct {
    uint32_t stack, processor;
} tw_call_site;

#define TW_NOWHERE ((tw_call_site){0, 0})

typedef struct {
    struct tw_cb_history *cbs[TW_CBS];
    struct tw_core_flags *flags;
    struct tw_core_waits *waits;
    struct tw_core_handovers *handovers;
    struct tw_core_compute *compute;
    struct tw_core_bounds *bounds;
    struct tw_core_streaks *streaks;
} tw_core_check;

typedef struct {
    tw_listener listener;
    tw_arena arena;
    tw_chip_view *chip;
    const tw_launch_info *info;
    uint32_t cores_count;
    tw_check_options options; /* whose `rules_off` include those that cannot be applied */
    tw_known_tensors *tensors;
    tw_findings *findings;

    TW_LIST(tw_call_stack) stacks;
    tw_map stack_numbers, reported, supplies;

    struct tw_order *order;
    struct tw_shadow *shadow;
    uint32_t streaking_cores;
    struct tw_taints *taints;
    struct tw_issuer *issuers[TW_MAX_PROCESSORS];
    tw_core_check cores[TW_MAX_TENSIX_CORES];
} tw_check;

/* The zeroed state behind the pointer `slot`, which is made if it is NULL. NULL if there is no memory. */
#define TW_STATE_IN(check, slot) ((slot) ? (slot) : ((slot) = tw_arena_take(&(check)->arena, sizeof *(slot))))

static inline bool tw_check_knows(const tw_check *check, uint32_t knowledge) {
    return (check->info->known & knowledge) == knowledge;
}

/* A front end that has the source knows every core, which saves looking. */
static inline bool tw_is_unknown_core(const tw_check *check, uint32_t memory) {
    return !tw_check_knows(check, TW_KNOWS_SOURCE) && tw_buffer_of(memory) == TW_L1 &&
           check->info->cores[memory].is_unknown;
}

static inline bool tw_may_be_shard(const tw_check *check, uint32_t address) {
    return !tw_check_knows(check, TW_KNOWS_TENSORS) || tw_tensor_at(check->tensors, TW_L1, address);
}

/* NULL for a processor that has no kernel. */
static inline const tw_processor_state *tw_state_of(const tw_check *check, uint32_t processor) {
    return check->chip->processor(check->chip, processor);
}

static inline const tw_processor_info *tw_info_of(const tw_check *check, uint32_t processor) {
    return &check->info->cores[tw_core_of(processor)].processors[tw_kind_of(processor)];
}

static inline tw_cb_pointers tw_cb_pointers_of(const tw_check *check, uint32_t processor, uint32_t cb) {
    return check->chip->cb_pointers(check->chip, processor, cb);
}

/* Where a processor is now. */
tw_call_site tw_call_site_of(tw_check *check, const tw_processor_state *processor);

/* An instruction of its kernel, with no callers. */
tw_call_site tw_call_site_at(tw_check *check, const tw_processor_state *processor, uint32_t pc);

static inline const tw_call_stack *tw_stack_of(const tw_check *check, tw_call_site site) {
    return &check->stacks.items[site.stack - 1];
}
