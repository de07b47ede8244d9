#pragma once

#include "tile/formats/job.h"
#include "tilewright/precision.h"

/* The errors of all the jobs of one call in the kernel's code. Elements that are not finite are left out. */
typedef struct {
    tw_job job; /* the first of them */
    uint64_t count;
    double squared_results; /* the ideal ones; of a sum that goes on in Dest from job to job, only the last */
    double squared_errors[TW_CAUSE_COUNT];
    double largest_errors[TW_CAUSE_COUNT];
} tw_call_errors;
