/* What the NoC carries: reads, writes and increments, from their call until they are acknowledged. */
#pragma once

#include "chip/machine.h"

typedef struct {
    tw_transfer seen;
    tw_processor *issuer;
    tw_cause cause;
    uint32_t source_address; /* where the bytes really come from, which a misalignment moves */
    uint32_t byte_enables;
    uint32_t unsent, unlanded, unanswered; /* packets */
    tw_tree tree;
    tw_endpoint only_remote;
} tw_flight;

static inline uint32_t tw_noc_of(const tw_flight *flight) { return flight->seen.flags & TW_NOC_INDEX_MASK; }

static inline tw_lane tw_lane_of(uint32_t flags) {
    return flags & TW_NOC_MULTICAST ? TW_LANE_MULTICAST : TW_LANE_UNICAST;
}

/* Cuts a checked transfer into packets and sends them. The flight is freed when the last has been answered. */
void tw_start_flight(tw_chip *chip, tw_flight *flight);

/* Fills in how far a wait has come. True if it is over. */
bool tw_noc_wait_is_over(const tw_processor *p, const uint32_t *args, tw_wait *wait);
