/* The listener that ends a launch at a zone. */
#pragma once

#include "finding/findings.h"
#include "report/profile/recording.h"
#include "tilewright/inspect.h"

typedef struct {
    tw_listener listener;
    tw_sim *sim;
    char *zone; /* NULL while there is nowhere to stop */
    uint32_t core, processors /* a bit for each kind */, passage;
    /* Of the latest launch: */
    uint32_t passages[TW_PROCESSORS_PER_CORE];
    bool reached;
    tw_processor_state stopped;
} tw_breakpoint;

/* `point` is NULL to stop nowhere. On an error nothing changes. */
tw_status tw_breakpoint_set(tw_breakpoint *breakpoint, const tw_chip_spec *chip, const tw_stop_point *point,
                            tw_error *error);
/* Before every launch. It listens if there is somewhere to stop. */
void tw_breakpoint_attach(tw_breakpoint *breakpoint, tw_sim *sim);
/* After it. Adds a note if the launch was stopped. */
void tw_breakpoint_report(const tw_breakpoint *breakpoint, const tw_recording *recording, tw_findings *findings);
