/* Who waits for whom in a deadlock. A processor's suppliers are those whose code could end its wait. */
#pragma once

#include "check/check.h"

typedef struct {
    const tw_processor_state *state;
    tw_call_site site;
    bool is_root;       /* all that it waits for, however indirectly, has returned or waits for it in turn */
    uint32_t signal_pc; /* of a call still ahead of it that could raise a semaphore, or 0 */
    uint32_t write_pc;  /* the same for any other word */
} tw_blocked;

typedef struct {
    tw_blocked *blocked;
    uint32_t count;
    const tw_blocked *cause; /* the root that best explains the rest; NULL if nothing is blocked */
} tw_wait_graph;

tw_wait_graph tw_wait_graph_of(tw_check *check);

static inline bool tw_waits_for_word(tw_wait wait) {
    return wait.kind == TW_WAITS_FOR_VALUE || wait.kind == TW_WAITS_FOR_AT_LEAST || wait.kind == TW_WAITS_POLLING;
}

static inline bool tw_waits_for_cb(tw_wait wait) {
    return wait.kind == TW_WAITS_FOR_PAGES || wait.kind == TW_WAITS_FOR_ROOM;
}

/* The pc at which a processor of the waiter's core would push or pop the CB that is waited for, or 0. */
uint32_t tw_cb_supply(tw_check *check, tw_wait wait, const tw_processor_state *supplier, bool ahead);

/* The other compute thread or mailbox partner that a wait is for, or TW_PROCESSORS_PER_CORE. */
uint32_t tw_partner_of(tw_wait wait);
