/* From an instruction of a recorded launch to the line that its author wrote. */
#pragma once

#include "report/profile/recording.h"
#include "tilewright/inspect.h"

/* A processor that had a kernel, with no line. */
tw_position tw_position_of(const tw_recording *recording, uint32_t processor);
/* `callers` are the calls that led to `pc`, outermost first. */
tw_position tw_position_at(const tw_recording *recording, uint32_t processor, uint32_t pc, const uint32_t *callers,
                           uint32_t depth);
