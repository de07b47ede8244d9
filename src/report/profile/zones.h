/* A recording's zones, added up. */
#pragma once

#include "report/profile/recording.h"

/* The passages of one name on one kind of processor: a compute kernel's three threads each pass its zones. */
typedef struct {
    const char *name, *processor;
    uint64_t passages, cycles, least, most;
} tw_zone_total;

typedef TW_LIST(tw_zone_total) tw_zone_totals;

/* By name and then by processor. False if there is no memory. */
bool tw_add_up_zones(const tw_recording *recording, tw_arena *arena, tw_zone_totals *totals);

/* The id of the processor that passed it. */
uint32_t tw_zone_processor(const tw_recording *recording, const tw_zone *zone);
