/* The checker's side of sim/streaks.h. */
#pragma once

#include "check/order/access.h"

typedef struct {
    tw_access *access;
    uint32_t recorded; /* the shadow has its accesses below this address */
    uint32_t limit;
} tw_grant;

typedef struct tw_granted_streaks {
    tw_streaks shared;
    tw_grant grants[TW_STREAKS];
} tw_granted_streaks;

/* Brings the shadow up to date. */
void tw_record_streaks(tw_check *check);

/* Before anything but a plain load or store of the same processor. */
static inline void tw_end_streaks(tw_check *check) {
    if (check->streaks->shared.count) {
        tw_record_streaks(check);
        check->streaks->shared.count = 0;
    }
}

/* Before a processor's load or store, with which its other streaks may go on. */
static inline void tw_pause_streaks(tw_check *check, const tw_processor_state *processor) {
    if (check->streaks->shared.count) {
        tw_record_streaks(check);
        check->streaks->shared.count = check->streaks->shared.processor == processor ? check->streaks->shared.count : 0;
    }
}

/* An untainted access of data is in bounds, and about to be recorded. If it follows the instruction's last, this grants
 * those after it that could not be judged otherwise. */
void tw_offer_streak(tw_check *check, const tw_access_point *point, const tw_scalar_access *scalar);
