#include "host/stop.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "host/inspect.h"
#include "report/activities.h"
#include "report/position.h"

static void hear(tw_listener *self, const tw_event *event) {
    tw_stopper *stopper = (tw_stopper *)self;
    const tw_processor_state *processor = event->processor;
    if (stopper->reached || processor->core != stopper->core || !(stopper->processors >> processor->kind & 1)) {
        return;
    }
    const char *zone = tw_binary_string(processor->binary, event->call.args[0]);
    if (zone && strcmp(zone, stopper->zone) == 0 && ++stopper->passages[processor->kind] == stopper->passage) {
        stopper->reached = true;
        stopper->stopped = *processor;
        tw_chip_stop(stopper->chip);
    }
}

void tw_stopper_join(tw_stopper *stopper, tw_launch *launch) {
    stopper->reached = false;
    if (stopper->zone) {
        memset(stopper->passages, 0, sizeof stopper->passages);
        launch->listeners[launch->listener_count++] = &stopper->listener;
    }
}

void tw_stopper_report(const tw_stopper *stopper, const tw_recording *recording, tw_findings *findings) {
    if (!stopper->reached) {
        return;
    }
    const tw_processor_state *state = &stopper->stopped;
    const tw_position at = tw_position_at(recording, state->id, state->pc, state->callers, state->depth);
    const tw_label who = tw_processor_label(recording, state->id);
    const tw_site site = {.file = at.file, .line = at.line, .text = at.text, .label = who.text};
    char message[256];
    snprintf(message, sizeof message, "the launch was stopped at passage %u of the zone '%s'", stopper->passage,
             stopper->zone);
    const tw_finding note = {.rule = "stopped", .message = message, .sites = &site, .sites_count = at.line != 0};
    tw_findings_add(findings, &note, state->core);
}

static uint32_t processors_named(const char *name) {
    uint32_t processors = 0;
    for (tw_processor_kind kind = TW_BRISC; kind <= TW_PACK; kind++) {
        processors |= (uint32_t)(!name || strcmp(name, tw_processor_name(kind)) == 0) << kind;
    }
    return processors;
}

static tw_status aim(tw_device *device, const tw_stop_point *point, tw_stopper *stopper, tw_error *error) {
    TW_TRY(tw_need_core(device->spec, point->core, error));
    if (!point->zone || point->passage == 0) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a stop needs the name of a zone, and a passage counted from 1");
    }
    *stopper =
        (tw_stopper){.listener = {.kinds = 1U << TW_EVENT_CALL, .calls = 1ULL << TW_CALL_ZONE_BEGIN, .hear = hear},
                     .chip = device->chip,
                     .core = tw_core_number(device->spec, point->core),
                     .processors = processors_named(point->processor),
                     .passage = point->passage};
    if (!stopper->processors) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "processor is '%s'; it must be brisc, ncrisc, unpack, math or pack",
                       point->processor);
    }
    stopper->zone = strdup(point->zone);
    return stopper->zone ? TW_OK : tw_out_of_memory(error);
}

tw_status tw_device_stop_at(tw_device *device, const tw_stop_point *point, tw_error *error) {
    tw_stopper stopper = {0};
    if (point) {
        TW_TRY(aim(device, point, &stopper, error));
    }
    free(device->stopper.zone);
    device->stopper = stopper;
    return TW_OK;
}
