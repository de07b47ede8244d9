/* The rules on what a kernel leaves in an NIU's command buffers, and on how its calls count packets. */
#pragma once

#include "check/order/access.h"

void tw_follow_noc_state(tw_check *check, const tw_processor_state *processor, const tw_noc_state_event *state);

/* Returns false if the transfer is so wrong that its accesses would only add noise. */
bool tw_check_command(tw_check *check, const tw_transfer *transfer, const tw_access *access);

/* A barrier or a flush begins. */
void tw_check_counts(tw_check *check, const tw_processor_state *processor, const tw_noc_event *barrier);

void tw_check_state_at_exit(tw_check *check, const tw_processor_state *processor);
