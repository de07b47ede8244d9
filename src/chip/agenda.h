/* What is due, by cycle. Near alarms hang in a wheel with a slot for each cycle, and far ones in a heap.
 * Alarms of one cycle ring in the order in which they entered the wheel, which is the same on every run. */
#pragma once

#include <stdint.h>

#include "base/numbers.h"
#include "chip/chip.h"

typedef struct tw_alarm tw_alarm;

/* Embedded as the first member of whatever it wakes. */
struct tw_alarm {
    tw_alarm *next, *other; /* `next` comes first, so an alarm's address is also that of its link */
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
void tw_agenda_set_far(tw_agenda *agenda, tw_alarm *alarm);
void tw_agenda_bring_near(tw_agenda *agenda);

/* Whether a slot is in use is too random for a branch. */
static inline void tw_agenda_hang(tw_agenda *agenda, tw_alarm *alarm) {
    const uint32_t slot = alarm->cycle % TW_WHEEL_SLOTS;
    tw_alarm **const ends[] = {&agenda->slots[slot].first, (tw_alarm **)agenda->slots[slot].last};
    *ends[agenda->used[slot / 64] >> slot % 64 & 1] = alarm;
    agenda->slots[slot].last = alarm;
    agenda->used[slot / 64] |= 1ULL << slot % 64;
    agenda->used_words |= 1ULL << slot / 64;
}

/* A cycle in the past counts as now. */
static inline void tw_agenda_set(tw_agenda *agenda, tw_alarm *alarm, uint64_t cycle) {
    alarm->cycle = tw_max64(cycle, agenda->now);
    agenda->earliest = tw_min64(agenda->earliest, alarm->cycle);
    if (__builtin_expect(alarm->cycle - agenda->now < TW_WHEEL_SLOTS, 1)) {
        tw_agenda_hang(agenda, alarm);
    } else {
        tw_agenda_set_far(agenda, alarm);
    }
}

/* Moves the clock on to a cycle before which nothing is due. */
static inline void tw_agenda_advance(tw_agenda *agenda, uint64_t cycle) {
    agenda->now = cycle > agenda->now ? cycle : agenda->now;
}

static inline uint64_t tw_agenda_find_earliest(const tw_agenda *agenda) {
    if (!agenda->used_words) {
        return agenda->far ? agenda->far->cycle : TW_NEVER;
    }
    const uint32_t from = agenda->now % TW_WHEEL_SLOTS;
    const uint64_t here = agenda->used[from / 64] >> from % 64;
    if (here) {
        return agenda->now + (uint32_t)__builtin_ctzll(here);
    }
    const uint64_t later_words = agenda->used_words & ~1ULL << from / 64;
    const uint32_t word = (uint32_t)__builtin_ctzll(later_words ? later_words : agenda->used_words);
    const uint32_t slot = 64 * word + (uint32_t)__builtin_ctzll(agenda->used[word]);
    return agenda->now + (slot - from) % TW_WHEEL_SLOTS;
}

/* The agenda must not be empty. */
static inline tw_alarm *tw_agenda_take(tw_agenda *agenda) {
    agenda->now = agenda->earliest;
    if (agenda->far) {
        tw_agenda_bring_near(agenda);
    }
    const uint32_t slot = agenda->now % TW_WHEEL_SLOTS;
    tw_alarm *first = agenda->slots[slot].first;
    if (first != agenda->slots[slot].last) {
        agenda->slots[slot].first = first->next;
        return first;
    }
    agenda->used[slot / 64] &= ~(1ULL << slot % 64);
    agenda->used_words &= ~((uint64_t)!agenda->used[slot / 64] << slot / 64);
    agenda->earliest = tw_agenda_find_earliest(agenda);
    return first;
}

/* The alarm that is likely to ring next, or any address. It is for prefetching. */
static inline const void *tw_agenda_peek(const tw_agenda *agenda) {
    return agenda->slots[agenda->earliest % TW_WHEEL_SLOTS].first;
}
