#include "check/order/vector_clock.h"

#include <string.h>

#include "base/numbers.h"

enum { LANES = 16 }; /* a fixed inner loop, which compilers turn into vector code */

tw_clock_pool tw_clock_pool_for(tw_arena *arena, uint32_t processors) {
    return (tw_clock_pool){.arena = arena, .width = tw_round_up(processors, LANES)};
}

tw_vector_clock tw_clock_at_start(uint32_t processor) {
    const uint32_t kind = processor % TW_PROCESSORS_PER_CORE;
    tw_vector_clock clock = {.first = (uint16_t)(processor - kind), .kind = (uint16_t)kind};
    tw_tick(&clock);
    return clock;
}

static bool covers_remote(const tw_vector_clock *clock, const tw_remote_times *remote_times) {
    return !remote_times || remote_times == clock->remote_times ||
           tw_happens_before(remote_times->maker, remote_times->made, clock);
}

static void raise_times(int32_t *restrict times, const int32_t *restrict others, uint32_t width) {
    for (size_t block = 0; block < width; block += LANES) {
        for (size_t i = 0; i < LANES; i++) {
            times[block + i] = times[block + i] > others[block + i] ? times[block + i] : others[block + i];
        }
    }
}

/* Gives the clock remote times of its own, which start as those of `source`. False if there is no memory. */
static bool own_remote_times(tw_clock_pool *clocks, tw_vector_clock *clock, const tw_remote_times *source) {
    if (!source || source != clock->remote_times || source->references > 1) {
        const size_t bytes = clocks->width * sizeof(int32_t);
        tw_remote_times *remote_times =
            tw_free_list_take(clocks->arena, &clocks->free_times, sizeof *remote_times + bytes);
        if (!remote_times) {
            return false;
        }
        remote_times->references = 1;
        if (source) {
            memcpy(remote_times->times, source->times, bytes);
        } else {
            memset(remote_times->times, 0, bytes);
        }
        tw_clock_drop(clocks, clock);
        clock->remote_times = remote_times;
    }
    clock->remote_times->maker = tw_clock_owner(clock);
    clock->remote_times->made = tw_now(clock);
    return true;
}

static bool merge_remote(tw_clock_pool *clocks, tw_vector_clock *clock, const tw_vector_clock *message) {
    const bool is_behind = !covers_remote(clock, message->remote_times);
    const bool covers_all = is_behind && covers_remote(message, clock->remote_times);
    if (!own_remote_times(clocks, clock, covers_all ? message->remote_times : clock->remote_times)) {
        return false;
    }
    if (is_behind && !covers_all) {
        raise_times(clock->remote_times->times, message->remote_times->times, clocks->width);
    }
    return true;
}

static void acquire_on_core(tw_clock_pool *clocks, tw_vector_clock *clock, const tw_vector_clock *message) {
    if (!covers_remote(clock, message->remote_times)) {
        if (covers_remote(message, clock->remote_times)) {
            tw_clock_drop(clocks, clock);
            clock->remote_times = tw_clock_copy(message).remote_times;
        } else {
            merge_remote(clocks, clock, message);
        }
    }
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE; kind++) {
        clock->local_times[kind] = tw_max(clock->local_times[kind], message->local_times[kind]);
    }
}

static void acquire_across_cores(tw_clock_pool *clocks, tw_vector_clock *clock, const tw_vector_clock *message) {
    if (!merge_remote(clocks, clock, message)) {
        return;
    }
    int32_t *times = clock->remote_times->times;
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE; kind++) {
        times[message->first + kind] =
            (int32_t)tw_max((uint32_t)times[message->first + kind], message->local_times[kind]);
        clock->local_times[kind] = tw_max(clock->local_times[kind], (uint32_t)times[clock->first + kind]);
    }
}

void tw_acquire(tw_clock_pool *clocks, tw_vector_clock *clock, const tw_vector_clock *message) {
    if (tw_now(message) == 0 || tw_clock_happens_before(message, clock)) {
        return;
    }
    tw_tick(clock);
    if (message->first == clock->first) {
        acquire_on_core(clocks, clock, message);
    } else {
        acquire_across_cores(clocks, clock, message);
    }
}
