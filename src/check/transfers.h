/* Transfers: their two accesses, the barriers that end them, and those left over when a kernel returns. */
#pragma once

#include "check/order.h"

/* Transfers that no barrier has covered yet, newest first. */
typedef struct tw_issuer {
    tw_act *open[TW_NOCS][TW_NOC_MILESTONES]; /* by the milestone that each waits for next */
    uint32_t remote_origin, local_origin;     /* of the addresses in the call that is being made */
    uint32_t value_taint;
    tw_spot issued[TW_NOCS], waited[TW_NOCS];         /* the first of each */
    tw_spot linked[TW_NOCS];                          /* a linked multicast that is still open */
    tw_spot miscounted[TW_NOCS][TW_NOC_TRANSACTIONS]; /* a multicast that was acknowledged several times under an id */
    tw_xy linked_corners[TW_NOCS][2];
} tw_issuer;

tw_issuer *tw_issuer_of(tw_check *check, uint32_t processor);

void tw_transfer_issued(tw_check *check, const tw_processor_state *processor, tw_transfer *transfer);
void tw_transfer_landed(tw_check *check, const tw_transfer_event *event);
void tw_transfer_retired(tw_check *check, const tw_transfer *transfer);

/* A barrier or a flush is over. */
void tw_transfers_reach(tw_check *check, const tw_processor_state *processor, tw_noc_milestone milestone, uint32_t noc,
                        uint32_t transaction);

/* Whether any of a processor's transfers may still be reading or filling its L1. */
bool tw_has_transfers_open(const tw_check *check, uint32_t processor);
