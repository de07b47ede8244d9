/* The checker's side of sim/streaks.h. One processor of each core may have streaks, which last while others run. */
#pragma once

#include "check/order/access.h"

/* Brings a core's shadow up to date, and takes back its streaks unless they are `keeper`'s. That may be NULL. */
void tw_record_streaks(tw_check *check, uint32_t core, const tw_processor_state *keeper);

/* Before anything happens on a core, or to its L1, but a plain load or store of the same processor. */
static inline void tw_end_streaks(tw_check *check, uint32_t core) {
    if (check->streaking_cores) {
        tw_record_streaks(check, core, NULL);
    }
}

/* Before a processor's load or store, with which its other streaks may go on. */
static inline void tw_pause_streaks(tw_check *check, const tw_processor_state *processor) {
    if (check->streaking_cores) {
        tw_record_streaks(check, processor->core, processor);
    }
}

/* An untainted access of data is in bounds, and about to be recorded. If it follows the instruction's last, this grants
 * those after it that could not be judged otherwise. */
void tw_offer_streak(tw_check *check, const tw_access_point *point, const tw_scalar_access *scalar);
