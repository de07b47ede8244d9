/* A wait on a counter ends when enough increments have come, whoever sent them. The clocks follow those that came
 * first. Whether another could have stood in for one of them is known only at the end, as it may come much later.
 *
 * So each core logs its first waits, their updates, and its accesses that relied on another core's having finished.
 * After the launch, each such access must have a wait that no choice of increments could have ended too early. */
#pragma once

#include "check/flags.h"

/* An era is the updates of one flag from a set to the next. */
void tw_log_update(tw_check *check, uint32_t core, uint32_t era, const tw_update *update);

/* `era` is 0 if a later set has ended it. `value` is what the updates that were learnt add up to. */
void tw_log_wait(tw_check *check, const tw_processor_state *processor, uint32_t era, tw_flag_wait wait, uint32_t value);

void tw_log_reliance(tw_check *check, const tw_contact *earlier, const tw_contact *later, const tw_clock *clock);

/* The core has learnt something that the log does not hold. */
void tw_close_log(tw_check *check, uint32_t core);

void tw_check_stand_ins(tw_check *check, uint32_t core);
