/* A launch's listeners, sorted by the kinds of event that they want. Each place that tells of an event then calls the
 * same few handlers every time, which this computer can foresee. */
#pragma once

#include "sim/events.h"

enum { TW_MAX_LISTENERS = 4 };

/* A zeroed one is empty. */
typedef struct {
    struct tw_hearer {
        tw_event_handler *handle; /* NULL after the last */
        tw_listener *listener;
    } of_kind[TW_EVENT_KINDS][TW_MAX_LISTENERS + 1];
} tw_audience;

void tw_audience_add(tw_audience *audience, tw_listener *listener);
void tw_audience_remove(tw_audience *audience, const tw_listener *listener);

static inline bool tw_is_wanted(const tw_audience *audience, tw_event_kind kind) {
    return audience->of_kind[kind][0].handle;
}

/* In the order in which the listeners were added. */
static inline __attribute__((always_inline)) void tw_tell(const tw_audience *audience, const tw_event *event) {
    for (const struct tw_hearer *hearer = audience->of_kind[event->kind]; hearer->handle; ++hearer) {
        hearer->handle(hearer->listener, event);
    }
}
