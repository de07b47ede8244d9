/* What becomes of a processor that polls. */
#pragma once

#include "chip/polling.h"
#include "front/hw/state.h"

/* Before a load that has TW_ACCESS_MAY_SPIN: moves the processor's clock past the turns of its loop that are known to
 * be in vain. False if it has been parked instead. */
bool tw_skip_spinning(tw_hw_processor *own, const tw_instruction *at);

/* Whether a loop would go round again, and change nothing, if its load of `address` gave `value`. */
bool tw_spins_on(const tw_hw_processor *own, const tw_instruction *at, uint32_t address, uint32_t value);

/* A polling load that no dry run has stopped. TW_STEP_DONE if it may go ahead. */
tw_step_result tw_admit_poll(tw_hw_processor *own, tw_scalar_access *load);
/* The same for a load of something that changes with no write, such as a clock. */
tw_step_result tw_admit_clock_poll(tw_hw_processor *own);

/* tw_front_end's. */
uint64_t tw_poll_ends_at(tw_processor *p, uint64_t cycle);

void tw_wake_dozers(tw_hw *hw, uint64_t cycle);

/* The processor has changed something outside its hart. */
static inline void tw_note_action(tw_hw_processor *own) {
    own->base.hart.polls = 0;
    own->base.hart.last_contact_cycle = own->base.state.cycle;
    tw_poll_disarm(&own->base);
}

static inline void tw_registers_changed(tw_tensix_core *core, uint32_t address, uint32_t bytes, uint64_t cycle,
                                        const tw_cause *cause) {
    tw_wake_watchers(core, address, bytes, cycle, cause);
    tw_wake_register_pollers(core, cycle, cause);
}

/* The same for the counters of an NIU. */
void tw_niu_changed(tw_tensix_core *core, uint32_t noc, uint64_t cycle, const tw_cause *cause);
