/* The order that a program guarantees, among accesses by processors and by transfers.
 *
 * A transfer has no place in the clocks. It is known to be over by those who know the time of its issuer's barrier, or
 * the time at which a processor saw a flag that travelled behind it. */
#pragma once

#include "check/check.h"
#include "check/clock.h"

typedef enum {
    TW_ACT_LOAD,
    TW_ACT_STORE,
    TW_ACT_UNPACK,
    TW_ACT_PACK,
    TW_ACT_READ, /* this and those below are transfers */
    TW_ACT_WRITE,
    TW_ACT_INCREMENT
} tw_act_kind;

/* A processor saw that a route had come this far. */
typedef struct {
    uint32_t reached;        /* twice the issuer's time of a transfer that has left, plus 1 if it has landed too */
    uint32_t time;           /* the witness's */
    uint32_t increment_site; /* of the flag's update if that was an increment, or 0 */
} tw_sighting;

typedef struct tw_witness {
    struct tw_witness *next;
    uint32_t processor;
    TW_ARRAY(tw_sighting) sightings;
} tw_witness;

/* A channel's way to one memory. */
typedef struct {
    tw_witness *witnesses;
    uint32_t landed; /* the issuer's time of the last transfer that has in fact arrived */
} tw_route;

/* One issuer's virtual channel on one NoC. */
typedef struct tw_channel {
    struct tw_channel *next;
    uint32_t flags;   /* the TW_NOC_* bits that tell channels apart */
    tw_route *routes; /* by memory; NULL until something goes to one */
} tw_channel;

/* One access, a run of them by one instruction, or a transfer with both its ends. */
typedef struct tw_act {
    tw_clock clock; /* of a store, a write to L1 or a short one to DRAM, in case its word turns out to be a flag */
    tw_channel *channel;
    struct tw_act *next; /* that waits for the same barrier */
    tw_spot spot;
    uint32_t references;
    uint32_t time;
    uint32_t sent, done; /* the issuer's times after the barriers for its source and its destination, or 0 */
    uint32_t local_address, remote_address, bytes;
    uint8_t remote; /* the memory; of a multicast, the first */
    uint8_t kind;   /* tw_act_kind */
    uint8_t transaction;
    bool polls_dram;
    bool is_blamed; /* a finding has named it, so what follows from it is not reported */
} tw_act;

/* An act where it meets some bytes. */
typedef struct {
    tw_act *act;
    uint32_t memory, address;
    bool writes; /* of a transfer: this is its destination */
} tw_contact;

enum { TW_RECENT_ACTS = 16 };

typedef struct {
    tw_act *act;
    uint32_t pc, caller;
} tw_recent_act;

typedef struct {
    tw_clock clock;
    tw_channel *channels;
    uint32_t wild_origin, wild_page; /* the last page past a tensor whose address it computed */
    /* Loads and stores of one instruction share an act while nothing else happens, which keeps the shadow coarse. */
    tw_recent_act *recent;
    uint32_t recent_from, recent_until; /* the times for which those hold */
} tw_agent;

typedef struct tw_order {
    tw_clocks clocks;
    tw_spare *spare_acts;
    tw_agent agents[];
} tw_order;

tw_order *tw_order_create(tw_check *check);

static inline tw_clock *tw_clock_of(const tw_check *check, uint32_t processor) {
    return &check->order->agents[processor].clock;
}

static inline bool tw_is_transfer(const tw_act *act) { return act->kind >= TW_ACT_READ; }

static inline bool tw_is_multicast(const tw_act *act) {
    return act->channel && (act->channel->flags & TW_NOC_MULTICAST);
}

/* The caller holds one reference. */
tw_act *tw_act_create(tw_check *check, const tw_processor_state *processor, tw_act_kind kind);

/* The act of a load or a store, which the processor holds until a later one. */
tw_act *tw_act_of_access(tw_check *check, const tw_processor_state *processor, tw_act_kind kind);

static inline tw_act *tw_act_hold(tw_act *act) {
    if (act) {
        act->references++;
    }
    return act;
}

static inline void tw_act_drop(tw_check *check, tw_act *act) {
    if (act && --act->references == 0) {
        tw_clock_drop(&check->order->clocks, &act->clock);
        tw_give_back(&check->order->spare_acts, act);
    }
}

tw_channel *tw_channel_of(tw_check *check, uint32_t processor, uint32_t noc_flags);
tw_route *tw_route_of(tw_check *check, tw_channel *channel, uint32_t core);

/* `witness` has seen, on `core`, a word that a transfer wrote. */
void tw_sight(tw_check *check, const tw_act *transfer, uint32_t core, bool all_landed, uint32_t witness);

/* Whether an act is over for whoever has this clock, by program order and barriers alone. */
static inline bool tw_is_over(const tw_act *act, bool writes, const tw_clock *clock) {
    const uint32_t time = !tw_is_transfer(act) ? act->time : writes ? act->done : act->sent;
    return time && tw_knows(clock, act->spot.processor, time);
}

/* The sighting by which a clock knows that a transfer is over, or NULL. One of a written flag is preferred. */
const tw_sighting *tw_find_sighting(const tw_check *check, const tw_contact *contact, const tw_clock *clock);

static inline bool tw_precedes(const tw_check *check, const tw_contact *contact, const tw_clock *clock) {
    return tw_is_over(contact->act, contact->writes, clock) || tw_find_sighting(check, contact, clock);
}
