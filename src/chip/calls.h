/* The chip's side of each call of tw_abi/calls.h. A handler returns whether the call is over. */
#pragma once

#include "chip/machine.h"

#define TW_DECLARE_HANDLER(name, arguments, result, order) bool tw_call_##name(tw_chip *chip, tw_processor *p);
TW_CALLS(TW_DECLARE_HANDLER)
#undef TW_DECLARE_HANDLER

/* Tries the call at the processor's pc. False if the processor is now on the agenda, blocked or finished. */
bool tw_make_call(tw_chip *chip, tw_processor *p);

/* The whole of a LANES call that follows another, for the interpreter to make without stopping. */
bool tw_run_lanes(tw_chip *chip, tw_processor *p);

/* A CB's counter register, for kernels that bypass the calls. `offset` counts from TW_CB_REGISTERS_BASE. */
uint16_t *tw_cb_register(tw_core_state *core, uint32_t offset);
void tw_cb_changed(tw_chip *chip, tw_core_state *core, uint32_t cb, uint64_t cycle, tw_cause cause);

/* Shared by the compute calls. */
bool tw_has_cb(tw_chip *chip, const tw_processor *p, uint32_t cb);
uint8_t tw_cb_format_code(const tw_core_state *core, uint32_t cb);
/* Turns an index within the thread's half into one within all of Dest, if it and `count - 1` more fit. */
bool tw_dest_index(tw_chip *chip, const tw_processor *p, uint32_t index, uint64_t count, uint8_t *place);
/* Checks the job of `event` and its L1 range, announces it and queues it. */
bool tw_queue_job(tw_chip *chip, tw_processor *p, tw_job *job, uint64_t address, uint64_t bytes,
                  const tw_job_event *event);
/* From the first byte of a tile to its last, when its rows lie `row_bytes` apart or, for 0, it has faces. */
uint64_t tw_tile_span(tw_dtype dtype, uint64_t row_bytes);

static inline bool tw_on_thread(tw_chip *chip, const tw_processor *p, tw_processor_kind kind) {
    return (p->seen.kind == kind && p->core->setup->kernels[TW_KERNEL_COMPUTE]) ||
           tw_raise(chip, p, TW_FAULT_NOT_MODELLED, "a call of the %s thread on %s is not modelled",
                    tw_processor_name(kind), tw_processor_name(p->seen.kind));
}

/* It is the unit that waits for a hand-over. Its processor goes on. */
static inline void tw_await_handover(tw_chip *chip, tw_processor *p, tw_wait wait, const tw_handover *handover,
                                     uint64_t *unit_free) {
    tw_announce_stall(chip, p, wait, tw_max64(p->was_blocked ? p->blocked_since : p->seen.cycle, tw_unit_free(p)),
                      handover->cycle, handover->cause);
    *unit_free = tw_max64(*unit_free, handover->cycle);
}

/* Makes a hand-over that takes effect at `cycle`, and wakes thread `to` if it is in that wait. */
static inline void tw_hand_over(tw_chip *chip, tw_processor *p, tw_handover *handover, uint64_t cycle,
                                tw_processor_kind to, tw_wait wait) {
    *handover = (tw_handover){cycle, tw_cause_of(p)};
    tw_processor *other = &p->core->processors[to];
    if (tw_waits_for(other, wait.kind, wait.object)) {
        tw_resume(chip, other, p->seen.cycle);
    }
}

/* Charges the processor for an operation that its unit will start then, and holds it back if it is too far ahead. */
static inline void tw_issue_to_unit(tw_processor *p, uint64_t start) {
    uint64_t *oldest = &p->unit_starts[p->unit_operations++ % TW_COST_OPERATIONS_AHEAD];
    p->seen.cycle = tw_max64(p->seen.cycle + TW_COST_COMPUTE_ISSUE, *oldest);
    *oldest = start;
}
