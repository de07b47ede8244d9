/* The rules on how a kernel uses the NoC, whatever the bytes are. */
#pragma once

#include "check/order/access.h"

/* Returns false if the transfer is so wrong that its accesses would only add noise. */
bool tw_check_transfer(tw_check *check, const tw_transfer *transfer, const tw_access *access);

/* A barrier or a flush begins. */
void tw_check_barrier(tw_check *check, const tw_processor_state *processor, const tw_noc_event *barrier);

void tw_check_exit(tw_check *check, const tw_processor_state *processor);
