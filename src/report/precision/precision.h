/* Gathers the errors that the cores measured into losses by source line. */
#pragma once

#include "debuginfo/source_lines.h"
#include "tile/formats/call_errors.h"
#include "tilewright/precision.h"

/* NULL if there is no memory. */
tw_precision *tw_precision_create(void);
void tw_precision_destroy(tw_precision *precision);

/* `lines` are those of the binary that made the call, and are not kept. Both return false if there is no memory. */
bool tw_precision_add(tw_precision *precision, const tw_call_errors *call, tw_source_lines *lines);
bool tw_precision_finish(tw_precision *precision);
