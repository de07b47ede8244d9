#include "run/breakpoint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "report/profile/labels.h"
#include "report/profile/position.h"
#include "run/inspect.h"

static void notify(tw_listener *self, const tw_event *event) {
    tw_breakpoint *breakpoint = (tw_breakpoint *)self;
    const tw_processor_state *processor = event->processor;
    if (breakpoint->reached || processor->core != breakpoint->core ||
        !(breakpoint->processors >> processor->kind & 1)) {
        return;
    }
    if (event->zone && strcmp(event->zone, breakpoint->zone) == 0 &&
        ++breakpoint->passages[processor->kind] == breakpoint->passage) {
        breakpoint->reached = true;
        breakpoint->stopped = *processor;
        tw_sim_stop(breakpoint->sim, TW_ENDED_BY_LISTENER);
    }
}

void tw_breakpoint_attach(tw_breakpoint *breakpoint, tw_sim *sim) {
    breakpoint->reached = false;
    if (breakpoint->zone) {
        memset(breakpoint->passages, 0, sizeof breakpoint->passages);
        breakpoint->sim = sim;
        tw_sim_attach(sim, &breakpoint->listener);
    }
}

void tw_breakpoint_report(const tw_breakpoint *breakpoint, const tw_recording *recording, tw_findings *findings) {
    if (!breakpoint->reached) {
        return;
    }
    const tw_processor_state *state = &breakpoint->stopped;
    const tw_position at = tw_position_at(recording, state->id, state->pc, state->callers, state->depth);
    const tw_label who = tw_processor_label(recording, state->id);
    const tw_site site = {.file = at.file, .line = at.line, .text = at.text, .label = who.text};
    char message[256];
    snprintf(message, sizeof message, "the launch was stopped at passage %u of the zone '%s'", breakpoint->passage,
             breakpoint->zone);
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

static tw_status place(const tw_chip_spec *chip, const tw_stop_point *point, tw_breakpoint *breakpoint,
                       tw_error *error) {
    TW_TRY(tw_need_core(chip, point->core, error));
    if (!point->zone || point->passage == 0) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a stop needs the name of a zone, and a passage counted from 1");
    }
    *breakpoint = (tw_breakpoint){.listener = {.handlers[TW_EVENT_ZONE_BEGIN] = notify},
                                  .core = tw_core_number(chip, point->core),
                                  .processors = processors_named(point->processor),
                                  .passage = point->passage};
    if (!breakpoint->processors) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "processor is '%s'; it must be brisc, ncrisc, unpack, math or pack",
                       point->processor);
    }
    breakpoint->zone = strdup(point->zone);
    return breakpoint->zone ? TW_OK : tw_out_of_memory(error);
}

tw_status tw_breakpoint_set(tw_breakpoint *breakpoint, const tw_chip_spec *chip, const tw_stop_point *point,
                            tw_error *error) {
    tw_breakpoint wanted = {0};
    if (point) {
        TW_TRY(place(chip, point, &wanted, error));
    }
    free(breakpoint->zone);
    *breakpoint = wanted;
    return TW_OK;
}
