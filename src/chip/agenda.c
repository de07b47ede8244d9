#include "chip/agenda.h"

#include <string.h>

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

void tw_agenda_set_far(tw_agenda *agenda, tw_alarm *alarm) {
    alarm->next = alarm->other = NULL;
    agenda->far = merge(agenda->far, alarm);
}

void tw_agenda_bring_near(tw_agenda *agenda) {
    while (agenda->far && agenda->far->cycle - agenda->now < TW_WHEEL_SLOTS) {
        tw_alarm *near = agenda->far;
        agenda->far = merge(near->next, near->other);
        tw_agenda_hang(agenda, near);
    }
}
