/* A streak is a run of loads or stores by one instruction, each at the address after the last. Where the memory
 * watcher would find of the next ones just what it found of the last, it grants them in advance. The hart then
 * only moves `next`, and the watcher records the whole run before it follows anything else on that core. */
#pragma once

#include "sim/processor_state.h"

enum { TW_STREAKS = 4 };

typedef struct {
    uint32_t pc, caller;
    uint32_t origin; /* of the addresses */
    uint32_t next;
    const uint32_t *end; /* may be the `next` of an earlier streak, which this one then never passes */
} tw_streak;

/* Of one hart. */
struct tw_streaks {
    uint32_t count;
    tw_streak items[TW_STREAKS];
};

/* True if the access is the next of a streak, and then takes it. A load gives no taint, and a store must have none. */
static inline bool tw_continue_streak(tw_streaks *streaks, const tw_processor_state *processor, uint32_t pc,
                                      uint32_t address, uint32_t bytes, uint32_t origin) {
    for (tw_streak *streak = streaks->items; streak < streaks->items + streaks->count; streak++) {
        if (streak->pc == pc) {
            const bool continues = address == streak->next && address + bytes <= *streak->end &&
                                   origin == streak->origin && tw_caller_of(processor) == streak->caller;
            streak->next += continues ? bytes : 0;
            return continues;
        }
    }
    return false;
}
