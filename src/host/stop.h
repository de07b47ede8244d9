/* The listener that ends a launch at a zone. */
#pragma once

#include "report/findings.h"
#include "report/recording.h"

typedef struct {
    tw_listener listener;
    tw_chip *chip;
    char *zone; /* NULL while there is nowhere to stop */
    uint32_t core, processors /* a bit for each kind */, passage;
    /* Of the latest launch: */
    uint32_t passages[TW_PROCESSORS_PER_CORE];
    bool reached;
    tw_processor_state stopped;
} tw_stopper;

/* Before every launch. Joins it if there is somewhere to stop. */
void tw_stopper_join(tw_stopper *stopper, tw_launch *launch);
/* After it. Adds a note if the launch was stopped. */
void tw_stopper_report(const tw_stopper *stopper, const tw_recording *recording, tw_findings *findings);
