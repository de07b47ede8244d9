/* The happens-before edges among a core's processors that are not through memory: Dest's hand-overs and mailboxes. */
#pragma once

#include "check/check.h"

void tw_follow_handover(tw_check *check, const tw_processor_state *processor, const tw_handover_event *handover);

/* Whether math is between its acquire and its commit, or pack between its wait and its release. */
bool tw_holds_dest(const tw_check *check, const tw_processor_state *processor);
