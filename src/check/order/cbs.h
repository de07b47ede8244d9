/* Circular buffers: the happens-before edges from a push to a wait and from a pop to a reserve, and the rules on their
 * counts. */
#pragma once

#include "check/order/cb_history.h"

/* Any of the TW_EVENT_CB_* events. */
void tw_follow_cb(tw_check *check, const tw_event *event);

void tw_conclude_cb_counts(tw_check *check, uint32_t core, uint32_t cb);

static inline bool tw_cb_is_faulty(const tw_check *check, uint32_t core, uint32_t cb) {
    return check->cores[core].cbs[cb] && check->cores[core].cbs[cb]->is_faulty;
}

/* Whether bytes lie in the pages that a processor has reserved or waited for, were those not to wrap. */
bool tw_cb_holds(const tw_check *check, uint32_t processor, uint32_t cb, uint32_t address, uint32_t bytes);
