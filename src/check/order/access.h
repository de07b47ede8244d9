/* Accesses to memory by processors and by transfers, and the happens-before relation between them.
 *
 * Transfers have no vector-clock component. A transfer happens-before an access if its issuer's barrier does, or if a
 * processor's observation of a flag does that was written by the same transfer or a later one on the same route. */
#pragma once

#include <stdalign.h>

#include "base/pool.h"
#include "check/check.h"
#include "check/order/vector_clock.h"

typedef enum {
    TW_BY_LOAD,
    TW_BY_STORE,
    TW_BY_UNPACK,
    TW_BY_PACK,
    TW_BY_READ, /* this and those below are transfers */
    TW_BY_WRITE,
    TW_BY_INCREMENT
} tw_access_kind;

/* A processor read a flag that shows how far a route's transfers have come. */
typedef struct {
    uint32_t reached;         /* twice the issuer's time of a transfer that has left, plus 1 if it has landed too */
    uint32_t time;            /* the observer's */
    uint32_t increment_stack; /* the call stack of the flag's update if that was an increment, or 0 */
} tw_observation;

typedef struct tw_observer {
    struct tw_observer *next;
    uint32_t processor;
    TW_LIST(tw_observation) observations;
} tw_observer;

/* The transfers of one virtual channel to one memory, which arrive in order. */
typedef struct {
    tw_observer *observers;
    uint32_t landed; /* the issuer's time of the last transfer that has in fact arrived */
} tw_route_history;

/* One issuer's virtual channel on one NoC. */
typedef struct tw_channel_history {
    struct tw_channel_history *next;
    uint8_t noc, virtual_channel;
    bool is_multicast;
    tw_route_history *routes; /* by memory; NULL until something goes to one */
} tw_channel_history;

/* What the bytes that an access writes hold, if that is known: values of a tensor, or values that were packed. */
typedef struct {
    const tw_known_tensor *tensor;
    tw_call_site site; /* that read the tensor, or packed */
    bool is_packed;
    bool by_rows, may_be_nonfinite; /* these and `dtype` are the pack's */
    uint8_t dtype;
} tw_data_format;

/* One access, a run of them by one instruction, or a transfer with both its ends. All that later accesses are checked
 * against lies in one cache line. */
typedef struct tw_access {
    alignas(TW_CACHE_LINE) tw_channel_history *channel;
    struct tw_access *next; /* that waits for the same barrier */
    tw_call_site site;
    uint32_t references;
    uint32_t time;
    uint32_t sent, done; /* the issuer's times after the barriers for its source and its destination, or 0 */
    uint32_t local_address, remote_address, bytes;
    uint8_t remote; /* the memory; of a multicast, the first */
    uint8_t kind;   /* tw_access_kind */
    uint8_t transaction;
    bool polls_dram;
    bool is_blamed; /* a finding has named it, so what follows from it is not reported */
    bool is_atomic; /* a store by an atomic instruction */
    tw_data_format format;
    /* Of a store, a write to L1 or a short one to DRAM, in case its word turns out to be a flag. */
    tw_vector_clock clock;
} tw_access;

/* An access at one address. A transfer has one at its source and one at each destination. */
typedef struct {
    tw_access *access;
    uint32_t memory, address;
    bool writes; /* of a transfer: this is its destination */
} tw_access_point;

enum { TW_RECENT_ACCESSES = 16 };

typedef struct {
    tw_access *access;
    uint32_t pc, caller;
    uint32_t next_address; /* after its last access of data */
} tw_recent_access;

typedef struct {
    tw_vector_clock clock;
    tw_channel_history *channels;
    uint32_t wild_origin, wild_page;           /* the last page past a tensor whose address it computed */
    uint32_t misplaced_page, misplaced_offset; /* the last page that an accessor looked for in the wrong place */
    /* Loads and stores of one instruction share a record until the clock changes, which keeps the shadow coarse. */
    tw_recent_access *recent;
    uint32_t recent_from, recent_until; /* the times for which those hold */
} tw_thread_order;

typedef struct tw_order {
    tw_clock_pool clocks;
    tw_free_block *free_accesses;
    tw_thread_order threads[]; /* by processor */
} tw_order;

/* All that return a pointer give NULL if there is no memory. */
tw_order *tw_order_create(tw_check *check);

static inline tw_vector_clock *tw_clock_of(const tw_check *check, uint32_t processor) {
    return &check->order->threads[processor].clock;
}

static inline bool tw_is_transfer(const tw_access *access) { return access->kind >= TW_BY_READ; }
static inline bool tw_is_multicast(const tw_access *access) { return access->channel && access->channel->is_multicast; }

/* The caller holds one reference. */
tw_access *tw_access_create(tw_check *check, const tw_processor_state *processor, tw_access_kind kind);

/* The record of a load or a store, which the processor holds until a later one. */
tw_access *tw_access_of_instruction(tw_check *check, const tw_processor_state *processor, tw_access_kind kind);

static inline tw_recent_access *tw_recent_access_at(const tw_check *check, uint32_t processor, uint32_t pc) {
    return &check->order->threads[processor].recent[pc / 4 % TW_RECENT_ACCESSES];
}

/* The record of an instruction stands for one more access, which is its processor's latest. */
static inline void tw_extend_access(const tw_check *check, tw_access *access) {
    const tw_thread_order *thread = &check->order->threads[access->site.processor];
    access->clock.local_times[thread->clock.kind] = thread->recent_until;
}

static inline tw_access *tw_access_hold(tw_access *access) {
    if (access) {
        access->references++;
    }
    return access;
}

static inline void tw_access_drop(tw_check *check, tw_access *access) {
    if (access && --access->references == 0) {
        tw_clock_drop(&check->order->clocks, &access->clock);
        tw_free_list_give(&check->order->free_accesses, access);
    }
}

tw_channel_history *tw_channel_of(tw_check *check, uint32_t processor, const tw_transfer *transfer);
tw_route_history *tw_route_of(tw_check *check, tw_channel_history *channel, uint32_t core);

/* `observer` has read, on `core`, a word that a transfer wrote. */
void tw_observe(tw_check *check, const tw_access *transfer, uint32_t core, bool all_landed, uint32_t observer);

/* Whether an access happens-before a clock by program order and barriers alone. */
static inline bool tw_completes_before(const tw_access *access, bool writes, const tw_vector_clock *clock) {
    const uint32_t time = !tw_is_transfer(access) ? access->time : writes ? access->done : access->sent;
    return time && tw_happens_before(access->site.processor, time, clock);
}

/* The same, and it was made on the clock's own core, so that no wait for another core is relied on. */
static inline bool tw_completes_on_core_before(const tw_access *access, bool writes, const tw_vector_clock *clock) {
    return access->site.processor - clock->first < TW_PROCESSORS_PER_CORE && tw_completes_before(access, writes, clock);
}

/* The observation by which a transfer happens-before a clock, or NULL. One of a written flag is preferred. */
const tw_observation *tw_find_observation(const tw_check *check, const tw_access_point *point,
                                          const tw_vector_clock *clock);

static inline bool tw_access_happens_before(const tw_check *check, const tw_access_point *point,
                                            const tw_vector_clock *clock) {
    return tw_completes_before(point->access, point->writes, clock) || tw_find_observation(check, point, clock);
}
