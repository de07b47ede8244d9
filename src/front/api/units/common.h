/* What the unpack, math and pack calls share. */
#pragma once

#include "front/api/calls.h"

/* The whole of an SFPI call that follows another. */
bool tw_continue_sfpi(tw_processor *p);

/* Turns an index within the thread's half into one within all of Dest, if it and `count - 1` more fit. */
bool tw_dest_index(const tw_processor *p, uint32_t index, uint64_t count, uint8_t *place);
tw_dest_window tw_dest_window_of(const tw_processor *p);

/* For a 16-bit Dest. Each refuses what would see how a tile of 32-bit integers lies in it. */
bool tw_follow_wide_tiles(tw_processor *p, const tw_job *job);
bool tw_may_use_narrow_tile(const tw_processor *p, uint32_t place);

/* Checks the job of `event` and its L1 range, tells listeners and queues it. */
bool tw_queue_job(tw_processor *p, tw_job *job, uint64_t address, uint64_t bytes, const tw_job_event *event);
/* From the first byte of a tile to its last, when its rows lie `row_bytes` apart or, for 0, it has faces. */
uint64_t tw_tile_span(tw_dtype dtype, uint64_t row_bytes);

static inline bool tw_on_thread(const tw_processor *p, tw_processor_kind kind) {
    return (p->state.kind == kind && tw_units_of(p)->config) ||
           TW_RAISE(p, NOT_MODELLED, "a call of the %s thread on %s is not modelled", tw_processor_name(kind),
                    tw_processor_name(p->state.kind));
}

/* It is the unit that waits for a hand-over. Its processor goes on. */
static inline void tw_await_handover(tw_processor *p, tw_wait wait, const tw_handover *handover, uint64_t *unit_free) {
    tw_emit_stall(p, wait, tw_max64(p->was_blocked ? p->blocked_since : p->state.cycle, tw_unit_free(p)),
                  handover->cycle, handover->cause);
    *unit_free = tw_max64(*unit_free, handover->cycle);
}

/* Makes a hand-over that takes effect at `cycle`, and wakes thread `to` if it is in that wait. */
static inline void tw_hand_over(tw_processor *p, tw_handover *handover, uint64_t cycle, tw_processor_kind to,
                                tw_wait wait) {
    *handover = (tw_handover){cycle, tw_cause_of(p)};
    tw_processor *other = p->core->processors[to];
    if (tw_waits_for(other, wait.kind, wait.object)) {
        tw_resume(other, p->state.cycle);
    }
}

/* A routine that reprograms the MOP expander first waits for it, and it runs `lead_cycles` ahead of the unit. */
static inline void tw_reprogram(tw_processor *p, uint32_t lead_cycles, uint32_t cycles) {
    p->state.cycle = tw_max64(p->state.cycle + lead_cycles, tw_unit_free(p)) - lead_cycles + cycles;
}

/* Charges the processor for an operation that its unit will start then, and holds it back if it is too far ahead. */
static inline void tw_issue_to_unit(tw_processor *p, uint64_t start) {
    tw_unit_backlog *backlog = &tw_api_of(p)->backlog;
    uint64_t *oldest = &backlog->starts[backlog->issued++ % TW_COST_OPERATIONS_AHEAD];
    p->state.cycle = tw_max64(p->state.cycle + TW_COST_COMPUTE_ISSUE, *oldest);
    *oldest = start;
}
