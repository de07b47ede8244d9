/* The happens-before edges among a core's processors that are not through memory: Dest's hand-overs, the signals of
 * the compute threads, and mailboxes. */
#pragma once

#include "check/check.h"

void tw_follow_handover(tw_check *check, const tw_processor_state *processor, const tw_handover_event *handover);

void tw_follow_signal(tw_check *check, const tw_processor_state *processor, const tw_signal_event *signal,
                      bool is_awaited);

bool tw_has_started_up(const tw_check *check, uint32_t core);

/* Whether math is between its acquire and its commit, or pack between its wait and its release. */
bool tw_holds_dest(const tw_check *check, const tw_processor_state *processor);
