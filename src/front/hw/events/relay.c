/* Stands between the chip and the listeners of a run, and shows them the chip as the launch's kernels see it. */
#include <stdlib.h>

#include "front/hw/events/follower.h"

static tw_hw *hw_of(const tw_chip_view *view) { return tw_hw_core_of(((const tw_chip *)view)->cores)->hw; }

static const tw_processor_state *processor(tw_chip_view *view, uint32_t id) {
    const tw_follower *f = tw_follower_at(hw_of(view), id);
    return f->binary ? &f->shown : NULL;
}

static tw_cb_pointers cb_pointers(tw_chip_view *view, uint32_t id, uint32_t cb) {
    const tw_follower *f = tw_follower_at(hw_of(view), id);
    return f->binary ? tw_shown_cb_pointers(f, cb) : (tw_cb_pointers){0};
}

/* The firmware has cleared the registers by the time a launch ends. */
static tw_cb_counters cb_counters(tw_chip_view *view, uint32_t core, uint32_t cb) {
    const uint16_t *counts = hw_of(view)->cores[core].events.counts[cb];
    return (tw_cb_counters){counts[TW_BACK], counts[TW_FRONT]};
}

static void load(tw_chip_view *view, tw_chip_load *busy) {
    const tw_hw *hw = hw_of(view);
    tw_network_load(&hw->chip->noc.network, busy);
    uint64_t *cycles = (uint64_t *)busy;
    for (size_t i = 0; i < sizeof *busy / sizeof *cycles; i++) {
        cycles[i] -= tw_min64(cycles[i], ((const uint64_t *)&hw->relay.earlier_load)[i]);
    }
}

/* Its issuer has left this computer's cache by now, so it is found by its number. */
static void pass_on_progress(tw_listener *self, const tw_event *event) {
    const tw_relay *relay = (tw_relay *)self;
    const tw_cause *cause = &((const tw_noc_command *)event->transfer.transfer)->cause;
    if (event->processor && cause->cycle >= relay->start_cycle) { /* or an earlier launch has left it under way */
        tw_tell(&relay->audience,
                &(tw_event){event->kind, &tw_follower_at(tw_hw_around(relay), cause->processor)->shown,
                            tw_shown_cycle(relay, event->cycle),
                            .transfer = {event->transfer.transfer, event->transfer.remote, {0}}});
    }
}

/* NULL unless the event is a kernel's. */
static inline tw_follower *heard_follower(const tw_event *event) {
    const tw_hw_processor *own = event->processor ? tw_hw_of(tw_processor_of((tw_hart *)event->processor)) : NULL;
    return own && own->kernel.is_heard ? tw_follower_of(own) : NULL;
}

static void pass_on_transfer(tw_listener *self, const tw_event *event) {
    (void)self;
    tw_follower *f = heard_follower(event);
    if (f) {
        tw_tell_transfer(f, event);
    }
}

static void pass_on_stall(tw_listener *self, const tw_event *event) {
    (void)self;
    tw_follower *f = heard_follower(event);
    if (f) {
        tw_follow_stall(f, &event->stall, event->cycle);
    }
}

static void pass_on_handover(tw_listener *self, const tw_event *event) {
    (void)self;
    tw_follower *f = heard_follower(event);
    if (f) {
        tw_show_now(f);
        TW_TELL(f, HANDOVER, .handover = event->handover);
    }
}

static tw_event_handler *const handlers[TW_EVENT_KINDS] = {[TW_EVENT_STALL] = pass_on_stall,
                                                           [TW_EVENT_HANDOVER] = pass_on_handover,
                                                           [TW_EVENT_TRANSFER_ISSUED] = pass_on_transfer,
                                                           [TW_EVENT_TRANSFER_LANDED] = pass_on_progress,
                                                           [TW_EVENT_TRANSFER_RETIRED] = pass_on_progress};

bool tw_relay_create(tw_hw *hw) {
    tw_chip_view *view = &hw->chip->view;
    view->processor = processor;
    view->cb_pointers = cb_pointers;
    view->cb_counters = cb_counters;
    view->load = load;
    hw->relay.start_cycle = TW_NEVER;
    hw->relay.info.cores = calloc(hw->core_count, sizeof *hw->relay.info.cores);
    return hw->relay.info.cores != NULL;
}

void tw_relay_destroy(tw_relay *relay) {
    tw_binary_cache_clear(&relay->binaries);
    free(relay->info.cores);
    free(relay->codes.items);
}

void tw_relay_open(tw_hw *hw) {
    tw_sim *sim = tw_sim_of(hw);
    tw_relay *relay = &hw->relay;
    relay->audience = sim->audience;
    relay->checker = sim->watcher;
    for (uint32_t kind = 0; kind < TW_EVENT_KINDS; ++kind) {
        relay->listener.handlers[kind] = tw_is_wanted(&relay->audience, kind) ? handlers[kind] : NULL;
    }
    relay->listener.memory = relay->checker ? &tw_relayed_memory : NULL;
    tw_sim_detach_all(sim);
    tw_sim_attach(sim, &relay->listener);
    tw_network_load(&hw->chip->noc.network, &relay->earlier_load);
    hw->chip->noc.transfers = 0;
    tw_lose_knowledge(hw, 0);
}

void tw_lose_knowledge(tw_hw *hw, uint32_t knowledge) {
    tw_relay *relay = &hw->relay;
    relay->info.known &= ~knowledge;
    if (!relay->checker || relay->info.known & TW_KNOWS_ORDER) {
        return;
    }
    tw_audience_remove(&relay->audience, relay->checker);
    relay->checker = NULL;
}

void tw_relay_close(tw_hw *hw) {
    const bool is_deadlock = tw_sim_of(hw)->stopped && tw_sim_of(hw)->outcome.ending == TW_ENDED_BY_DEADLOCK;
    for (tw_hw_core *core = hw->cores; core < hw->cores + hw->core_count; ++core) {
        if (core->coprocessor && !hw->relay.info.cores[core->index].is_unknown) {
            tw_coprocessor_end_notes(core->coprocessor);
        }
        for (tw_follower *f = core->events.followers; f < core->events.followers + TW_PROCESSORS_PER_CORE; ++f) {
            if (f->binary) {
                tw_show_last_state(f, is_deadlock);
            }
        }
    }
    hw->relay.audience = (tw_audience){0};
    hw->relay.checker = NULL;
    hw->relay.start_cycle = TW_NEVER;
}
