/* The rules on how a kernel uses the NoC, whatever the bytes are. */
#pragma once

#include "check/order.h"

/* Returns false if the transfer is so wrong that its accesses would only add noise. */
bool tw_check_transfer(tw_check *check, const tw_transfer *transfer, const tw_act *act);

/* A barrier or a flush begins. */
void tw_check_noc_wait(tw_check *check, const tw_processor_state *processor, uint32_t noc);
void tw_check_transaction_wait(tw_check *check, const tw_processor_state *processor, tw_noc_milestone milestone,
                               uint32_t noc, uint32_t transaction);

void tw_check_exit(tw_check *check, const tw_processor_state *processor);
