/* Processors that wait on words of L1, in a call or in a loop of their own. */
#pragma once

#include "chip/machine.h"

/* A polling load, or a call that only looks, is about to happen. False if the processor has been parked instead. */
bool tw_poll(const tw_chip *chip, tw_processor *p, uint32_t address, uint32_t value);

/* While a turn is watched, every word that it reads is noted, and a change that it makes ends the watch. */
void tw_poll_note_read(tw_processor *p, uint32_t address);

static inline uint8_t tw_watcher_bit(const tw_processor *p) { return (uint8_t)(1U << p->seen.kind); }

static inline void tw_poll_disarm(tw_processor *p) {
    if (p->is_watched) {
        p->is_watched = false;
        p->core->watchers &= (uint8_t)~tw_watcher_bit(p);
    }
}

/* Tells those who watch that these bytes of L1, or a CB's counters, have been written. */
void tw_wake_watchers(tw_chip *chip, tw_core_state *core, uint32_t address, uint32_t bytes, uint64_t cycle,
                      tw_cause cause);
void tw_wake_cb_pollers(tw_chip *chip, tw_core_state *core, uint64_t cycle, tw_cause cause);

/* The lowest address above every word that is watched on a core. */
uint32_t tw_watched_limit(const tw_core_state *core);

/* Whether only pollers are left that never repeat their state, and nothing has changed for long. Marks them if so. */
bool tw_pollers_are_starved(tw_chip *chip);
