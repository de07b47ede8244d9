#include "sim/sim.h"

#include <stdarg.h>
#include <stdio.h>

void tw_sim_reset(tw_sim *sim, uint64_t cycle_limit, uint64_t seed) {
    if (sim->blocks_out) { /* transfers that never ended */
        tw_pool_free(&sim->pool);
        sim->blocks_out = 0;
    }
    sim->stopped = false;
    sim->cycle_limit = cycle_limit;
    sim->seed = sim->random = seed;
    sim->outcome = (tw_outcome){0};
    tw_sim_detach_all(sim);
    tw_event_queue_clear(&sim->queue);
}

void tw_sim_attach(tw_sim *sim, tw_listener *listener) {
    tw_audience_add(&sim->audience, listener);
    sim->watcher = listener->memory ? listener : sim->watcher;
}

void tw_sim_detach_all(tw_sim *sim) {
    sim->audience = (tw_audience){0};
    sim->watcher = NULL;
}

void tw_sim_stop(tw_sim *sim, tw_ending ending) {
    if (!sim->stopped) {
        sim->stopped = true;
        sim->outcome.ending = ending;
    }
}

bool tw_sim_fault(tw_sim *sim, uint32_t processor, tw_fault fault, const char *format, ...) {
    if (!sim->stopped) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(sim->outcome.message, sizeof sim->outcome.message, format, arguments);
        va_end(arguments);
        sim->outcome.fault = fault;
        sim->outcome.processor = processor;
        tw_sim_stop(sim, TW_ENDED_BY_FAULT);
    }
    return false;
}
