#include "check/clock.h"

#include <string.h>

#include "base/numbers.h"

enum { LANES = 16 }; /* a fixed inner loop, which compilers turn into vector code */

tw_clocks tw_clocks_for(tw_store *store, uint32_t processors) {
    return (tw_clocks){.store = store, .width = tw_round_up(processors, LANES)};
}

tw_clock tw_clock_at_start(uint32_t processor) {
    const uint32_t kind = processor % TW_PROCESSORS_PER_CORE;
    tw_clock clock = {.first = (uint16_t)(processor - kind), .kind = (uint16_t)kind};
    tw_tick(&clock);
    return clock;
}

static bool knows_far(const tw_clock *clock, const tw_far_times *far) {
    return !far || far == clock->far || tw_knows(clock, far->maker, far->made);
}

static void raise_times(int32_t *restrict times, const int32_t *restrict others, uint32_t width) {
    for (size_t block = 0; block < width; block += LANES) {
        for (size_t i = 0; i < LANES; i++) {
            times[block + i] = times[block + i] > others[block + i] ? times[block + i] : others[block + i];
        }
    }
}

/* Gives the clock far times of its own, which start as those of `source`. */
static void own_far(tw_clocks *clocks, tw_clock *clock, const tw_far_times *source) {
    if (!source || source != clock->far || source->references > 1) {
        const size_t bytes = clocks->width * sizeof(int32_t);
        tw_far_times *far = tw_reuse(clocks->store, &clocks->spares, sizeof *far + bytes);
        far->references = 1;
        if (source) {
            memcpy(far->times, source->times, bytes);
        } else {
            memset(far->times, 0, bytes);
        }
        tw_clock_drop(clocks, clock);
        clock->far = far;
    }
    clock->far->maker = tw_clock_owner(clock);
    clock->far->made = tw_now(clock);
}

static void merge_far(tw_clocks *clocks, tw_clock *clock, const tw_clock *message) {
    const bool has_news = !knows_far(clock, message->far);
    const bool covers_all = has_news && knows_far(message, clock->far);
    own_far(clocks, clock, covers_all ? message->far : clock->far);
    if (has_news && !covers_all) {
        raise_times(clock->far->times, message->far->times, clocks->width);
    }
}

static void learn_from_neighbour(tw_clocks *clocks, tw_clock *clock, const tw_clock *message) {
    if (!knows_far(clock, message->far)) {
        if (knows_far(message, clock->far)) {
            tw_clock_drop(clocks, clock);
            clock->far = tw_clock_copy(message).far;
        } else {
            merge_far(clocks, clock, message);
        }
    }
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE; kind++) {
        clock->near[kind] = tw_max(clock->near[kind], message->near[kind]);
    }
}

static void learn_from_afar(tw_clocks *clocks, tw_clock *clock, const tw_clock *message) {
    merge_far(clocks, clock, message);
    int32_t *times = clock->far->times;
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE; kind++) {
        times[message->first + kind] = (int32_t)tw_max((uint32_t)times[message->first + kind], message->near[kind]);
        clock->near[kind] = tw_max(clock->near[kind], (uint32_t)times[clock->first + kind]);
    }
}

void tw_learn(tw_clocks *clocks, tw_clock *clock, const tw_clock *message) {
    if (tw_now(message) == 0 || tw_knows_clock(clock, message)) {
        return;
    }
    tw_tick(clock);
    if (message->first == clock->first) {
        learn_from_neighbour(clocks, clock, message);
    } else {
        learn_from_afar(clocks, clock, message);
    }
}
