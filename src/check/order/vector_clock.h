/* Vector clocks over processors, for the happens-before relation.
 *
 * Most edges join processors of one core, so a clock holds their five components itself. The components of all other
 * cores are shared, copy-on-write, with the clocks that it came from.
 *
 * A processor's own component is incremented before each acquire and after each release. So if one of its times
 * happens-before a clock, so does everything that happened-before that time, and one comparison can spare a merge. */
#pragma once

#include <stdbool.h>

#include "base/free_list.h"
#include "spec/chips.h"

typedef struct {
    uint32_t references;
    uint32_t maker, made; /* the processor that last changed it, and its time then */
    uint32_t unused;
    int32_t times[]; /* signed, as every x86 compares those in vectors */
} tw_remote_times;

typedef struct {
    tw_remote_times *remote_times; /* NULL if all are zero */
    uint32_t local_times[TW_PROCESSORS_PER_CORE];
    uint16_t first; /* the first processor of the owner's core */
    uint16_t kind;  /* the owner's */
} tw_vector_clock;

typedef struct {
    tw_arena *arena;
    uint32_t width; /* of `times` */
    tw_free_block *free_times;
} tw_clock_pool;

tw_clock_pool tw_clock_pool_for(tw_arena *arena, uint32_t processors);
tw_vector_clock tw_clock_at_start(uint32_t processor);

static inline uint32_t tw_clock_owner(const tw_vector_clock *clock) { return clock->first + clock->kind; }
static inline uint32_t tw_now(const tw_vector_clock *clock) { return clock->local_times[clock->kind]; }
static inline void tw_tick(tw_vector_clock *clock) { clock->local_times[clock->kind]++; }

/* Whether what a processor did at `time` happens-before the point that has this clock. */
static inline bool tw_happens_before(uint32_t processor, uint32_t time, const tw_vector_clock *clock) {
    if (processor - clock->first < TW_PROCESSORS_PER_CORE) {
        return clock->local_times[processor - clock->first] >= time;
    }
    return clock->remote_times && (uint32_t)clock->remote_times->times[processor] >= time;
}

static inline bool tw_clock_happens_before(const tw_vector_clock *earlier, const tw_vector_clock *clock) {
    return tw_happens_before(tw_clock_owner(earlier), tw_now(earlier), clock);
}

/* Every copy is dropped in the end, or lasts as long as the arena. */
static inline tw_vector_clock tw_clock_copy(const tw_vector_clock *clock) {
    if (clock->remote_times) {
        clock->remote_times->references++;
    }
    return *clock;
}

static inline void tw_clock_drop(tw_clock_pool *clocks, tw_vector_clock *clock) {
    if (clock->remote_times && --clock->remote_times->references == 0) {
        tw_free_list_give(&clocks->free_times, clock->remote_times);
    }
    clock->remote_times = NULL;
}

/* The start of a happens-before edge: replaces `message` by the processor's clock. */
static inline void tw_release(tw_clock_pool *clocks, tw_vector_clock *clock, tw_vector_clock *message) {
    tw_clock_drop(clocks, message);
    *message = tw_clock_copy(clock);
    tw_tick(clock);
}

/* Its end: joins `message` into the processor's clock. A zeroed message orders nothing. */
void tw_acquire(tw_clock_pool *clocks, tw_vector_clock *clock, const tw_vector_clock *message);
