#include "sim/audience.h"

#include <stddef.h>

/* Or the end of the list, if it is not there. */
static struct tw_hearer *place_of(struct tw_hearer *hearers, const tw_listener *listener) {
    while (hearers->handle && hearers->listener != listener) {
        ++hearers;
    }
    return hearers;
}

void tw_audience_add(tw_audience *audience, tw_listener *listener) {
    for (size_t kind = 0; kind < TW_EVENT_KINDS; ++kind) {
        *place_of(audience->of_kind[kind], listener) = (struct tw_hearer){listener->handlers[kind], listener};
    }
}

void tw_audience_remove(tw_audience *audience, const tw_listener *listener) {
    for (size_t kind = 0; kind < TW_EVENT_KINDS; ++kind) {
        for (struct tw_hearer *at = place_of(audience->of_kind[kind], listener); at->handle; ++at) {
            at[0] = at[1];
        }
    }
}
