/* What every part of a running chip shares: the event queue, the listeners, and whether and why the run has stopped. */
#pragma once

#include "base/pool.h"
#include "sim/audience.h"
#include "sim/event_queue.h"

typedef enum {
    TW_ENDED_NORMALLY,
    TW_ENDED_BY_FAULT,
    TW_ENDED_BY_DEADLOCK,
    TW_ENDED_BY_CYCLE_LIMIT,
    TW_ENDED_BY_LISTENER,
    TW_ENDED_BY_INTERRUPT,
    TW_ENDED_OUT_OF_MEMORY
} tw_ending;

/* What the chip cannot go on from, whether or not checks are on. */
typedef enum {
    TW_FAULT_BUS_ERROR, /* nothing is at the address */
    TW_FAULT_MISALIGNED,
    TW_FAULT_NO_SUCH_TILE, /* at NoC coordinates */
    TW_FAULT_STACK_OVERFLOW,
    TW_FAULT_ILLEGAL_INSTRUCTION,
    TW_FAULT_NO_SUCH_CB,
    TW_FAULT_DEST_RANGE,
    TW_FAULT_UNIT_NOT_SET_UP,
    TW_FAULT_NIU_NOT_SET_UP,
    TW_FAULT_ASSERTION,
    TW_FAULT_NOT_MODELLED
} tw_fault;

typedef struct {
    tw_ending ending;
    uint64_t cycles;
    uint64_t instructions;
    uint32_t processor; /* that faulted or met the limit */
    tw_fault fault;
    char message[1024]; /* of a fault */
} tw_outcome;

/* A zeroed one is ready for tw_sim_reset. */
typedef struct {
    bool stopped;
    tw_listener *watcher; /* the listener that watches memory, or NULL */
    uint64_t cycle_limit;
    uint64_t seed; /* 0 for the predicted timing; any other perturbs it */
    uint64_t random;
    tw_outcome outcome;
    tw_pool pool;
    uint32_t blocks_out; /* of the pool */
    tw_audience audience;
    tw_event_queue queue;
} tw_sim;

/* Goes back to cycle 0, with nothing scheduled and no listener. */
void tw_sim_reset(tw_sim *sim, uint64_t cycle_limit, uint64_t seed);
void tw_sim_attach(tw_sim *sim, tw_listener *listener);
void tw_sim_detach_all(tw_sim *sim);

/* Ends the run after the current instruction or callback. Only the first ending counts. */
void tw_sim_stop(tw_sim *sim, tw_ending ending);
/* Returns false, for the operation that faults to pass on. */
bool tw_sim_fault(tw_sim *sim, uint32_t processor, tw_fault fault, const char *format, ...)
    __attribute__((format(printf, 4, 5), cold));

/* Builds the event, from the designators that follow `at`, only if a listener wants it. */
#define TW_EMIT(sim, name, state, at, ...)                                                                   \
    do {                                                                                                     \
        if (tw_is_wanted(&(sim)->audience, TW_EVENT_##name)) {                                               \
            tw_tell(&(sim)->audience,                                                                        \
                    &(tw_event){.kind = TW_EVENT_##name, .processor = (state), .cycle = (at), __VA_ARGS__}); \
        }                                                                                                    \
    } while (0)

/* A short-lived block. Gives NULL, and stops the run, if there is no memory. */
static inline void *tw_take_block(tw_sim *sim, uint32_t bytes) {
    void *block = tw_pool_take(&sim->pool, bytes);
    if (!block) {
        tw_sim_stop(sim, TW_ENDED_OUT_OF_MEMORY);
    }
    ++sim->blocks_out;
    return block;
}

static inline void tw_give_block(tw_sim *sim, void *block, uint32_t bytes) {
    --sim->blocks_out;
    tw_pool_give(&sim->pool, block, bytes);
}

/* With a seed, a random delay that is mostly short and now and then near `most`. Without one, 0. */
static inline uint32_t tw_jitter(tw_sim *sim, uint32_t most) {
    if (!sim->seed) {
        return 0;
    }
    const uint64_t random = tw_random(&sim->random);
    return (uint32_t)(random >> 32) % (most + 1) >> (random & 15);
}
