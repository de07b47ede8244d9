#include "chip/agenda.h"

#include <string.h>

#include "base/numbers.h"

void tw_agenda_clear(tw_agenda *agenda) {
    agenda->now = 0;
    agenda->earliest = TW_NEVER;
    agenda->far = NULL;
    agenda->used_words = 0;
    memset(agenda->used, 0, sizeof agenda->used);
}

/* Of two skew heaps, whose children are `next` and `other`. */
static tw_alarm *merge(tw_alarm *a, tw_alarm *b) {
    tw_alarm *root = NULL;
    tw_alarm **place = &root;
    while (a && b) {
        tw_alarm *first = b->cycle < a->cycle ? b : a;
        b = first == a ? b : a;
        a = first->other;
        *place = first;
        first->other = first->next;
        place = &first->next;
    }
    *place = a ? a : b;
    return root;
}

static void hang(tw_agenda *agenda, tw_alarm *alarm) {
    const uint32_t slot = alarm->cycle % TW_WHEEL_SLOTS;
    const uint64_t bit = 1ULL << slot % 64;
    if (agenda->used[slot / 64] & bit) {
        agenda->slots[slot].last->next = alarm;
    } else {
        agenda->slots[slot].first = alarm;
        agenda->used[slot / 64] |= bit;
        agenda->used_words |= 1ULL << slot / 64;
    }
    agenda->slots[slot].last = alarm;
}

void tw_agenda_set(tw_agenda *agenda, tw_alarm *alarm, uint64_t cycle) {
    alarm->cycle = tw_max64(cycle, agenda->now);
    agenda->earliest = tw_min64(agenda->earliest, alarm->cycle);
    if (alarm->cycle - agenda->now < TW_WHEEL_SLOTS) {
        hang(agenda, alarm);
    } else {
        alarm->next = alarm->other = NULL;
        agenda->far = merge(agenda->far, alarm);
    }
}

static uint64_t find_earliest(const tw_agenda *agenda) {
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

tw_alarm *tw_agenda_take(tw_agenda *agenda) {
    agenda->now = agenda->earliest;
    while (agenda->far && agenda->far->cycle - agenda->now < TW_WHEEL_SLOTS) {
        tw_alarm *near = agenda->far;
        agenda->far = merge(near->next, near->other);
        hang(agenda, near);
    }
    const uint32_t slot = agenda->now % TW_WHEEL_SLOTS;
    tw_alarm *first = agenda->slots[slot].first;
    if (first != agenda->slots[slot].last) {
        agenda->slots[slot].first = first->next;
        __builtin_prefetch(first->next);
        return first;
    }
    agenda->used[slot / 64] &= ~(1ULL << slot % 64);
    if (!agenda->used[slot / 64]) {
        agenda->used_words &= ~(1ULL << slot / 64);
    }
    agenda->earliest = find_earliest(agenda);
    return first;
}
