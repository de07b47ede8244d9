#include "sim/event_queue.h"

#include <string.h>

void tw_event_queue_clear(tw_event_queue *queue) {
    queue->now = 0;
    queue->earliest = TW_NEVER;
    queue->far = NULL;
    queue->used_words = 0;
    memset(queue->used, 0, sizeof queue->used);
}

/* Of two skew heaps, whose children are `next` and `other`. */
static tw_queued_event *merge(tw_queued_event *a, tw_queued_event *b) {
    tw_queued_event *root = NULL;
    tw_queued_event **place = &root;
    while (a && b) {
        tw_queued_event *first = b->cycle < a->cycle ? b : a;
        b = first == a ? b : a;
        a = first->other;
        *place = first;
        first->other = first->next;
        place = &first->next;
    }
    *place = a ? a : b;
    return root;
}

void tw_schedule_far(tw_event_queue *queue, tw_queued_event *event) {
    event->next = event->other = NULL;
    queue->far = merge(queue->far, event);
}

void tw_event_queue_refill_wheel(tw_event_queue *queue) {
    while (queue->far && queue->far->cycle - queue->now < TW_WHEEL_SLOTS) {
        tw_queued_event *near = queue->far;
        queue->far = merge(near->next, near->other);
        tw_schedule_near(queue, near);
    }
}
