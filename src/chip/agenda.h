/* What is due, by cycle. Near alarms hang in a wheel with a slot for each cycle, and far ones in a heap.
 * Alarms of one cycle ring in the order in which they entered the wheel, which is the same on every run. */
#pragma once

#include <stdint.h>

#include "chip/chip.h"

typedef struct tw_alarm tw_alarm;

/* Embedded as the first member of whatever it wakes. */
struct tw_alarm {
    tw_alarm *next, *other;
    uint64_t cycle;
    void (*ring)(tw_chip *chip, tw_alarm *alarm);
};

enum { TW_WHEEL_SLOTS = 4096 };

#define TW_NEVER UINT64_MAX

typedef struct {
    uint64_t now;      /* of the alarm last taken */
    uint64_t earliest; /* of those that are set, or TW_NEVER */
    tw_alarm *far;
    uint64_t used_words, used[TW_WHEEL_SLOTS / 64];
    struct {
        tw_alarm *first, *last;
    } slots[TW_WHEEL_SLOTS];
} tw_agenda;

void tw_agenda_clear(tw_agenda *agenda);

/* A cycle in the past counts as now. */
void tw_agenda_set(tw_agenda *agenda, tw_alarm *alarm, uint64_t cycle);

/* Moves the clock on to a cycle before which nothing is due. */
static inline void tw_agenda_advance(tw_agenda *agenda, uint64_t cycle) {
    agenda->now = cycle > agenda->now ? cycle : agenda->now;
}

/* The agenda must not be empty. */
tw_alarm *tw_agenda_take(tw_agenda *agenda);
