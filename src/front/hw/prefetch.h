/* The front end's side of chip/prefetch.h. */
#pragma once

#include "front/hw/state.h"

/* tw_front_end's. */
void tw_prefetch_core(const tw_processor *p);

/* What listeners need of it for any event. */
static inline __attribute__((always_inline)) void tw_prefetch_follower(const tw_hw_core *core, tw_processor_kind kind) {
    tw_prefetch_lines(&core->events.followers[kind], offsetof(tw_follower, latest_calls.callers[1]));
}
