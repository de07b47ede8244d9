/* The event queue: a timing wheel with a slot for each near cycle, and a heap for far ones.
 * Events of one cycle run in the order in which they entered the wheel, which is the same on every run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/numbers.h"

typedef struct tw_queued_event tw_queued_event;

typedef void tw_event_callback(void *context, tw_queued_event *event);

/* Embedded as the first member of its owner. */
struct tw_queued_event {
    tw_queued_event *next, *other;
    uint64_t cycle;
    tw_event_callback *callback;
    void *context;
};

/* Most events are due within TW_USUAL_DELAY, so the slots up to there are kept in this computer's cache. */
enum { TW_WHEEL_SLOTS = 4096, TW_USUAL_DELAY = 320 };

#define TW_NEVER UINT64_MAX

typedef struct {
    tw_queued_event *first, **end; /* the link to fill next */
} tw_wheel_slot;

typedef struct {
    uint64_t now;      /* of the event last taken */
    uint64_t earliest; /* of those that are scheduled, or TW_NEVER */
    tw_queued_event *far;
    uint64_t used[TW_WHEEL_SLOTS / 64]; /* a bit for each slot */
    tw_wheel_slot slots[TW_WHEEL_SLOTS];
} tw_event_queue;

void tw_event_queue_clear(tw_event_queue *queue);
/* These two are rare, and would crowd their callers' registers. */
__attribute__((noinline)) void tw_schedule_far(tw_event_queue *queue, tw_queued_event *event);
__attribute__((noinline)) void tw_event_queue_refill_wheel(tw_event_queue *queue);
/* The earliest cycle, if it is not in the rest of the present word of `used`. */
uint64_t tw_event_queue_search(const tw_event_queue *queue);
/* Takes an event out if it is in the queue. It is slow. */
void tw_unschedule(tw_event_queue *queue, tw_queued_event *event);

static inline void tw_schedule_near(tw_event_queue *queue, tw_queued_event *event) {
    const uint32_t slot = event->cycle % TW_WHEEL_SLOTS;
    *queue->slots[slot].end = event;
    queue->slots[slot].end = &event->next;
    queue->used[slot / 64] |= 1ULL << slot % 64;
}

/* A cycle in the past counts as now. */
static inline void tw_schedule(tw_event_queue *queue, tw_queued_event *event, uint64_t cycle) {
    event->cycle = tw_max64(cycle, queue->now);
    queue->earliest = tw_min64(queue->earliest, event->cycle);
    if (__builtin_expect(event->cycle - queue->now < TW_WHEEL_SLOTS, 1)) {
        tw_schedule_near(queue, event);
    } else {
        tw_schedule_far(queue, event);
    }
}

/* Moves the clock on to a cycle before which nothing is due. */
static inline void tw_event_queue_advance(tw_event_queue *queue, uint64_t cycle) {
    queue->now = cycle > queue->now ? cycle : queue->now;
}

static inline uint64_t tw_event_queue_find_earliest(const tw_event_queue *queue) {
    const uint32_t from = queue->now % TW_WHEEL_SLOTS;
    const uint64_t here = queue->used[from / 64] >> from % 64;
    return here ? queue->now + (uint32_t)__builtin_ctzll(here) : tw_event_queue_search(queue);
}

static inline void tw_event_queue_empty_slot(tw_event_queue *queue, uint32_t slot) {
    queue->slots[slot].end = &queue->slots[slot].first;
    queue->used[slot / 64] &= ~(1ULL << slot % 64);
}

static inline bool tw_far_event_is_near(const tw_event_queue *queue) {
    return queue->far && queue->far->cycle - queue->now < TW_WHEEL_SLOTS;
}

/* Moves the clock on to the earliest event, and gives the slot of its cycle. The queue must not be empty. */
static inline tw_wheel_slot *tw_event_queue_turn(tw_event_queue *queue) {
    queue->now = queue->earliest;
    if (tw_far_event_is_near(queue)) {
        tw_event_queue_refill_wheel(queue);
    }
    return &queue->slots[queue->now % TW_WHEEL_SLOTS];
}

static inline bool tw_slot_has_several(const tw_wheel_slot *slot) { return &slot->first->next != slot->end; }

/* Takes the first event of the present cycle's slot. */
static inline tw_queued_event *tw_event_queue_take(tw_event_queue *queue, tw_wheel_slot *slot) {
    tw_queued_event *first = slot->first;
    if (tw_slot_has_several(slot)) {
        slot->first = first->next;
        return first;
    }
    tw_event_queue_empty_slot(queue, queue->now % TW_WHEEL_SLOTS);
    __builtin_prefetch(&queue->slots[(queue->now + TW_USUAL_DELAY) % TW_WHEEL_SLOTS]);
    queue->earliest = tw_event_queue_find_earliest(queue);
    return first;
}

/* The event that is likely to run next, or any address. It is for prefetching. */
static inline const void *tw_event_queue_peek(const tw_event_queue *queue) {
    return queue->slots[queue->earliest % TW_WHEEL_SLOTS].first;
}
