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
