/* The chain of work that decided when a launch ended. */
#pragma once

#include "report/profile/recording.h"

typedef struct {
    uint64_t start, end;
    uint32_t processor, pc;
    const char *activity;
    uint32_t transfer; /* 1 + an index into the recording's, or 0 */
} tw_path_step;

typedef TW_LIST(tw_path_step) tw_path;

/* From the end back to cycle 0, with no gaps. The recording is sorted and complete. False if there is no memory. */
bool tw_find_critical_path(const tw_recording *recording, tw_path *path);
