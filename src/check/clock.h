/* Vector clocks over processors.
 *
 * Most edges join processors of one core, so a clock holds their five times itself and shares the times of all other
 * cores with the clocks that it came from. A processor's time rises before it learns anything and after it tells
 * anything. So whoever knows one of its times knows all that it knew then, and one comparison can spare a merge. */
#pragma once

#include <stdbool.h>

#include "check/store.h"
#include "tw_abi/memory_map.h"

typedef struct {
    uint32_t references;
    uint32_t maker, made; /* the processor that last changed it, and its time then */
    uint32_t unused;
    int32_t times[]; /* signed, as every x86 compares those in vectors */
} tw_far_times;

typedef struct {
    tw_far_times *far; /* NULL if nothing is known of other cores */
    uint32_t near[TW_PROCESSORS_PER_CORE];
    uint16_t first; /* the first processor of the owner's core */
    uint16_t kind;  /* the owner's */
} tw_clock;

typedef struct {
    tw_store *store;
    uint32_t width; /* of `times` */
    tw_spare *spares;
} tw_clocks;

tw_clocks tw_clocks_for(tw_store *store, uint32_t processors);
tw_clock tw_clock_at_start(uint32_t processor);

static inline uint32_t tw_clock_owner(const tw_clock *clock) { return clock->first + clock->kind; }
static inline uint32_t tw_now(const tw_clock *clock) { return clock->near[clock->kind]; }
static inline void tw_tick(tw_clock *clock) { clock->near[clock->kind]++; }

static inline bool tw_knows(const tw_clock *clock, uint32_t processor, uint32_t time) {
    if (processor - clock->first < TW_PROCESSORS_PER_CORE) {
        return clock->near[processor - clock->first] >= time;
    }
    return clock->far && (uint32_t)clock->far->times[processor] >= time;
}

static inline bool tw_knows_clock(const tw_clock *clock, const tw_clock *other) {
    return tw_knows(clock, tw_clock_owner(other), tw_now(other));
}

/* Every copy is dropped in the end, or lasts as long as the store. */
static inline tw_clock tw_clock_copy(const tw_clock *clock) {
    if (clock->far) {
        clock->far->references++;
    }
    return *clock;
}

static inline void tw_clock_drop(tw_clocks *clocks, tw_clock *clock) {
    if (clock->far && --clock->far->references == 0) {
        tw_give_back(&clocks->spares, clock->far);
    }
    clock->far = NULL;
}

/* The start of an edge: replaces `message` by what the processor knows now. */
static inline void tw_tell(tw_clocks *clocks, tw_clock *clock, tw_clock *message) {
    tw_clock_drop(clocks, message);
    *message = tw_clock_copy(clock);
    tw_tick(clock);
}

/* Its end. A zeroed message says nothing. */
void tw_learn(tw_clocks *clocks, tw_clock *clock, const tw_clock *message);
