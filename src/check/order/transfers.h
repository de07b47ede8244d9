/* Transfers: their two accesses, the barriers that end them, and those left over when a kernel returns. */
#pragma once

#include "check/order/access.h"

/* Transfers that no barrier has covered yet, newest first. */
typedef struct tw_issuer {
    tw_access *open[TW_NOCS][TW_NIU_COUNTERS];     /* by the NIU counter that each waits for next */
    tw_call_site issued[TW_NOCS], waited[TW_NOCS]; /* the first of each */
    tw_call_site linked[TW_NOCS];                  /* a linked multicast that is still open */
    tw_call_site miscounted[TW_NOCS]
                           [TW_NOC_TRANSACTIONS]; /* a multicast that was acknowledged several times under an id */
    tw_xy linked_corners[TW_NOCS][2];
    struct tw_niu_state *niu_states[TW_NOCS];
} tw_issuer;

void tw_transfer_issued(tw_check *check, const tw_processor_state *processor, const tw_transfer_event *event);
void tw_transfer_landed(tw_check *check, const tw_transfer_event *event);
void tw_transfer_retired(tw_check *check, const tw_transfer *transfer);

/* A barrier or a flush is over. */
void tw_transfers_completed(tw_check *check, const tw_processor_state *processor, const tw_noc_event *barrier);

/* Whether any of a processor's transfers may still be filling its L1, or reading it. */
bool tw_has_transfers_open(const tw_check *check, uint32_t processor, bool counts_writes);
