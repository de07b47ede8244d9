/* Flag words: semaphores, and any word of L1 that a loop polls. Each keeps its updates in the order in which they
 * landed, so that a wait can gain the edges of just those that it needed. */
#pragma once

#include "check/order.h"

enum { TW_FLAG_FETCH_BYTES = 64 };

typedef enum { TW_UNTIL_EQUAL, TW_UNTIL_AT_LEAST, TW_UNTIL_SEEN } tw_until;

typedef struct {
    uint32_t address;
    tw_until until; /* a load that is no known wait gains from all that it has seen */
    uint32_t value;
} tw_flag_wait;

/* An update as a waiter learns it. */
typedef struct {
    tw_clock clock;
    tw_act *act;
    uint32_t value;  /* that the word then held */
    uint32_t amount; /* of an increment */
    bool is_set, all_landed;
} tw_update;

bool tw_is_flag(const tw_check *check, uint32_t memory, uint32_t address);

void tw_make_flag(tw_check *check, uint32_t core, uint32_t address);

/* A processor is about to store to a flag, which will then hold `value`. */
void tw_flag_stored(tw_check *check, tw_act *store, uint32_t address, uint32_t value);

/* A transfer's bytes have arrived in a core, whether or not any are flags. */
void tw_flags_landed(tw_check *check, tw_act *transfer, uint32_t core, uint32_t amount);

/* A read's bytes have arrived. Flags among them start afresh. */
void tw_flags_overwritten(tw_check *check, const tw_act *read);

/* A wait is over, or a flag is loaded. Returns where an update that was news to the processor was made. */
tw_spot tw_flag_seen(tw_check *check, const tw_processor_state *processor, tw_flag_wait wait);

/* A short read of another core's flag is a way to poll it. It does not race, and at its barrier it gains the edges. */
static inline bool tw_may_fetch_flag(const tw_act *act) {
    return act->kind == TW_ACT_READ && act->bytes <= TW_FLAG_FETCH_BYTES && tw_buffer_of(act->remote) == TW_L1;
}
static inline bool tw_fetches_flag(const tw_check *check, const tw_contact *source) {
    return tw_may_fetch_flag(source->act) && tw_is_flag(check, source->memory, source->address);
}
void tw_flags_fetched(tw_check *check, const tw_act *read);

/* DRAM takes no increments, so a flag there needs no history: it is whatever short write a short read polls. */
static inline bool tw_may_be_dram_flag(const tw_act *act) {
    return act->bytes <= TW_FLAG_FETCH_BYTES && tw_buffer_of(act->remote) == TW_DRAM;
}
bool tw_polls_dram(const tw_check *check, const tw_processor_state *processor, const tw_act *read);
void tw_dram_flag_fetched(tw_check *check, const tw_act *read);

/* Whether `later` lies in the 16 bytes, which land together, around a flag that it saw `earlier` write. */
bool tw_shares_unit_with_seen_flag(const tw_check *check, const tw_contact *earlier, const tw_contact *later);

/* The latest update that another processor made, or NULL. */
const tw_act *tw_flag_supplier(const tw_check *check, uint32_t waiter, uint32_t address);

/* Reports a blocked equality wait whose value has come and gone. */
void tw_check_missed_value(tw_check *check, const tw_processor_state *processor);
