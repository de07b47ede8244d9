/* Flag words: semaphores, and any word of L1 that a loop polls. Each keeps its updates in the order in which they
 * landed, so that a wait can acquire from just those that it needed. */
#pragma once

#include "check/order/access.h"

enum { TW_FLAG_FETCH_BYTES = 64 };

/* One write or increment of a flag: a release. */
typedef struct {
    tw_vector_clock clock;
    tw_access *access;
    uint32_t value;  /* that the word then held */
    uint32_t amount; /* of an increment */
    bool is_set, all_landed;
} tw_update;

bool tw_is_flag(const tw_check *check, uint32_t memory, uint32_t address);

/* The address of the first flag that has a history, from the 16 bytes around an access on. */
uint32_t tw_end_of_data(const tw_check *check, const tw_access_point *point);

void tw_make_flag(tw_check *check, uint32_t core, uint32_t address);

/* A processor is about to store to a flag, which will then hold `value`. */
void tw_flag_stored(tw_check *check, tw_access *store, uint32_t address, uint32_t value);

/* A transfer's bytes have arrived in a core, whether or not any are flags. */
void tw_flags_landed(tw_check *check, tw_access *transfer, uint32_t core, uint32_t amount);

/* A read's bytes have arrived. Flags among them start afresh. */
void tw_flags_overwritten(tw_check *check, const tw_access *read);

/* A wait is over, or a flag is loaded. A wait whose condition is not known acquires from every update so far.
 * Returns the call site of an update that did not already happen-before the processor. */
tw_call_site tw_flag_seen(tw_check *check, const tw_processor_state *processor, tw_flag_wait wait);

/* A short read of another core's flag is a way to poll it. It does not race, and at its barrier it acquires from the
 * flag's updates. */
static inline bool tw_may_fetch_flag(const tw_access *access) {
    return access->kind == TW_BY_READ && access->bytes <= TW_FLAG_FETCH_BYTES && tw_buffer_of(access->remote) == TW_L1;
}
static inline bool tw_fetches_flag(const tw_check *check, const tw_access_point *source) {
    return tw_may_fetch_flag(source->access) && tw_is_flag(check, source->memory, source->address);
}
void tw_flags_fetched(tw_check *check, const tw_access *read);

/* DRAM takes no increments, so a flag there needs no history: it is whatever short write a short read polls. */
static inline bool tw_may_be_dram_flag(const tw_access *access) {
    return access->bytes <= TW_FLAG_FETCH_BYTES && tw_buffer_of(access->remote) == TW_DRAM;
}
bool tw_polls_dram(const tw_check *check, const tw_processor_state *processor, const tw_access *read);
void tw_dram_flag_fetched(tw_check *check, const tw_access *read);

/* Whether `later` lies in the 16 bytes, which land together, around a flag that it has acquired from `earlier`. */
bool tw_shares_unit_with_seen_flag(const tw_check *check, const tw_access_point *earlier, const tw_access_point *later);

/* The latest update that another processor made, or NULL. */
const tw_access *tw_flag_supplier(const tw_check *check, uint32_t waiter, uint32_t address);

/* Reports a blocked equality wait whose value has come and gone. */
void tw_check_missed_value(tw_check *check, const tw_processor_state *processor);
