/* A recording as files for other programs to show. It must be sorted. */
#pragma once

#include "report/l1_map.h"
#include "report/profile/profile.h"
#include "report/trace/json_file.h"

/* The Trace Event format, which Perfetto and chrome://tracing open. */
void tw_write_trace(tw_json_file *file, const tw_recording *recording);

/* The vendor profiler's NoC trace. */
void tw_write_noc_trace(tw_json_file *file, const tw_recording *recording);

/* One HTML page that needs nothing else. */
void tw_write_page(tw_json_file *file, const tw_recording *recording, const tw_analysis *analysis, const tw_l1_map *l1,
                   const tw_findings *findings);
