/* What a processor needs lies far apart, and with hundreds in turn it has left this computer's cache since it last ran.
 * Asked for at once, the misses overlap. GCC drops the calls of a function that only prefetches, unless it is inlined
 * first. */
#pragma once

#include "chip/chip.h"

enum { TW_FRONT_ENDS_BYTES = 256 }; /* of its own part of a processor, that which most turns use */

static inline __attribute__((always_inline)) void tw_prefetch_tally(const tw_chip *chip, uint32_t id) {
    tw_prefetch_at(chip->tallies.first, id * chip->tallies.stride);
}

/* Before its loop is run dry. */
static inline __attribute__((always_inline)) void tw_prefetch_poller(const tw_processor *p) {
    tw_prefetch_lines(p, offsetof(tw_processor, hart.l1));
    __builtin_prefetch(&p->poller.words);
    tw_prefetch_lines(p + 1, TW_FRONT_ENDS_BYTES);
}

/* The run loop has asked for the lines up to the hart's `env`. */
static inline __attribute__((always_inline)) void tw_prefetch_turn(const tw_chip *chip, const tw_processor *p) {
    const tw_private_ram *ram = &p->hart.ram;
    tw_prefetch_lines(&p->hart.env, offsetof(tw_hart, tags) - offsetof(tw_hart, env));
    tw_prefetch_lines(&p->fetched, sizeof p->fetched);
    tw_prefetch_lines(p + 1, TW_FRONT_ENDS_BYTES);
    __builtin_prefetch(p->core);
    tw_prefetch_tally(chip, p->state.id);
    if (chip->front->prefetch_turn) {
        chip->front->prefetch_turn(p);
    }
    const uint32_t stack = tw_min(p->hart.x[TW_SP] - ram->window.first, ram->window.bytes);
    __builtin_prefetch(ram->bytes + stack);
    if (chip->sim.watcher) {
        tw_prefetch_lines(p->hart.tags, sizeof p->hart.tags);
        __builtin_prefetch(&p->hart.streaks);
        __builtin_prefetch(&ram->tags[stack / 4]);
    }
}
