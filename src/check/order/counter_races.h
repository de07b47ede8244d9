/* Races that a counting semaphore hides.
 *
 * A wait on a counter ends when enough increments have come, whoever sent them, and it acquires from those that came
 * first. If a later increment could have taken the place of one of them, that edge is not guaranteed. Such an increment
 * may come much later, so each core logs its first waits, their updates, and its accesses that depend on another
 * core's. After the launch, each such access must have a wait that no choice of increments could have ended early. */
#pragma once

#include "check/order/flags.h"

/* An epoch is the updates of one flag from a set to the next. */
void tw_log_update(tw_check *check, uint32_t core, uint32_t epoch, const tw_update *update);

/* `epoch` is 0 if a later set has ended it. `value` is what the updates that were acquired add up to. */
void tw_log_wait(tw_check *check, const tw_processor_state *processor, uint32_t epoch, tw_flag_wait wait,
                 uint32_t value);

void tw_log_dependence(tw_check *check, const tw_access_point *earlier, const tw_access_point *later,
                       const tw_vector_clock *clock);

/* The core has acquired an edge that the log does not hold, so later entries would prove nothing. */
void tw_close_log(tw_check *check, uint32_t core);

void tw_check_counter_races(tw_check *check, uint32_t core);
