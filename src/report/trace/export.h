/* A recording as files for other programs to show. It must be sorted. */
#pragma once

#include "report/profile/profile.h"
#include "report/trace/json_file.h"

/* The Trace Event format, which Perfetto and chrome://tracing open. */
void tw_write_trace(tw_json_file *file, const tw_recording *recording);

/* The vendor profiler's NoC trace. */
void tw_write_noc_trace(tw_json_file *file, const tw_recording *recording);
