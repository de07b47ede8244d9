#include "sim/event_queue.h"

#include <string.h>

void tw_event_queue_clear(tw_event_queue *queue) {
    queue->now = 0;
    queue->earliest = TW_NEVER;
    queue->far = NULL;
    memset(queue->used, 0, sizeof queue->used);
    for (uint32_t slot = 0; slot < TW_WHEEL_SLOTS; ++slot) {
        queue->slots[slot].end = &queue->slots[slot].first;
    }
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
    while (tw_far_event_is_near(queue)) {
        tw_queued_event *near = queue->far;
        queue->far = merge(near->next, near->other);
        tw_schedule_near(queue, near);
    }
}

uint64_t tw_event_queue_search(const tw_event_queue *queue) {
    for (uint64_t first = queue->now / 64 + 1, word = first; word < first + TW_COUNT_OF(queue->used); ++word) {
        const uint64_t used = queue->used[word % TW_COUNT_OF(queue->used)];
        if (used) {
            return 64 * word + (uint32_t)__builtin_ctzll(used);
        }
    }
    return queue->far ? queue->far->cycle : TW_NEVER;
}

static void remove_near(tw_event_queue *queue, const tw_queued_event *event) {
    const uint32_t slot = event->cycle % TW_WHEEL_SLOTS;
    *queue->slots[slot].end = NULL;
    tw_event_queue_empty_slot(queue, slot);
    for (tw_queued_event *at = queue->slots[slot].first, *next; at; at = next) {
        next = at->next;
        if (at != event) {
            tw_schedule_near(queue, at);
        }
    }
}

static void remove_far(tw_event_queue *queue, const tw_queued_event *event) {
    tw_queued_event *left = queue->far;
    queue->far = NULL;
    while (left) {
        tw_queued_event *first = left;
        left = merge(first->next, first->other);
        if (first != event) {
            tw_schedule_far(queue, first);
        }
    }
}

void tw_unschedule(tw_event_queue *queue, tw_queued_event *event) {
    remove_near(queue, event);
    remove_far(queue, event);
    tw_event_queue_refill_wheel(queue);
    queue->earliest = tw_event_queue_find_earliest(queue);
}
