/* Circular buffers: the edges from a push to a wait and from a pop to a reserve, and the rules on their counts. */
#pragma once

#include "check/cb_record.h"

/* A reserve or a wait begins, and is over. */
void tw_cb_asks(tw_check *check, const tw_processor_state *processor, tw_cb_end end, uint32_t cb, uint32_t pages);
void tw_cb_gets(tw_check *check, const tw_processor_state *processor, tw_cb_end end, uint32_t cb, uint32_t pages);

/* A push or a pop is about to be made. */
void tw_cb_moves(tw_check *check, const tw_processor_state *processor, tw_cb_end end, uint32_t cb, uint32_t pages);

/* A kernel loads or stores one of a CB's counters itself. */
void tw_cb_counter_loaded(tw_check *check, const tw_access *access);
void tw_cb_counter_stored(tw_check *check, const tw_access *access);

void tw_conclude_cb_counts(tw_check *check, uint32_t core, uint32_t cb);

static inline bool tw_cb_is_faulty(const tw_check *check, uint32_t core, uint32_t cb) {
    return check->cores[core].cbs[cb] && check->cores[core].cbs[cb]->is_faulty;
}

/* Whether bytes lie in the pages that a processor has reserved or waited for, were those not to wrap. */
bool tw_cb_holds(const tw_check *check, uint32_t processor, uint32_t cb, uint32_t address, uint32_t bytes);
