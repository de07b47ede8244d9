/* From a recording to its profile. */
#pragma once

#include "report/profile/critical_path.h"
#include "report/profile/zones.h"
#include "tilewright/finding.h"

typedef struct {
    tw_profile shown;
    tw_path path;
    tw_zone_totals zones;
    tw_arena arena;
    bool is_nameless; /* its limits have no `where` */
} tw_analysis;

/* NULL if there is no memory. It points into the recording. */
tw_analysis *tw_analyse(tw_recording *recording);
void tw_analysis_destroy(tw_analysis *analysis);
/* The bound alone, which is cheap enough for every launch. False if there is no memory. */
bool tw_find_bound(const tw_recording *recording, tw_bound *bound);

/* For tw_text_free; NULL if there is no memory. */
char *tw_profile_text(const tw_recording *recording, const tw_analysis *analysis);
