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
__attribute__((noinline)) static void pass_on_progress(const tw_relay *relay, const tw_event *event) {
    const tw_cause *cause = &((const tw_noc_command *)event->transfer.transfer)->cause;
    if (cause->cycle >= relay->start_cycle) { /* or an earlier launch has left it under way */
        tw_pass_on(relay, &(tw_event){event->kind, &tw_follower_at(tw_hw_around(relay), cause->processor)->shown,
                                      tw_shown_cycle(relay, event->cycle),
                                      .transfer = {event->transfer.transfer, event->transfer.remote, {0}}});
    }
}

__attribute__((noinline)) static void pass_on_from_processor(const tw_event *event) {
    const tw_hw_processor *own = tw_hw_of(tw_processor_of((tw_hart *)event->processor));
    tw_follower *f = tw_follower_of(own);
    if (!own->kernel.is_heard) {
        return;
    }
    if (event->kind == TW_EVENT_TRANSFER_ISSUED) {
        tw_tell_transfer(f, event);
    } else if (event->kind == TW_EVENT_STALL) {
        tw_follow_stall(f, &event->stall, event->cycle);
    } else {
        tw_show_now(f);
        TW_TELL(f, HANDOVER, .handover = event->handover);
    }
}

static void notify(tw_listener *self, const tw_event *event) {
    if (!event->processor) {
        return;
    }
    if (event->kind == TW_EVENT_TRANSFER_LANDED || event->kind == TW_EVENT_TRANSFER_RETIRED) {
        pass_on_progress((tw_relay *)self, event);
    } else {
        pass_on_from_processor(event);
    }
}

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
    relay->listener_count = sim->listener_count;
    for (uint32_t i = 0; i < sim->listener_count; i++) {
        relay->listeners[i] = sim->listeners[i];
    }
    relay->checker = sim->watcher;
    relay->listener = (tw_listener){
        .kinds = sim->wanted_kinds & (TW_EVENT_BIT(STALL) | TW_EVENT_BIT(HANDOVER) | TW_EVENT_BIT(TRANSFER_ISSUED) |
                                      TW_EVENT_BIT(TRANSFER_LANDED) | TW_EVENT_BIT(TRANSFER_RETIRED)),
        .notify = notify,
        .memory = relay->checker ? &tw_relayed_memory : NULL};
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
    for (uint32_t i = 0; i < relay->listener_count; i++) {
        if (relay->listeners[i] == relay->checker) {
            relay->listeners[i] = relay->listeners[--relay->listener_count];
        }
    }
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
    hw->relay.listener_count = 0;
    hw->relay.checker = NULL;
    hw->relay.start_cycle = TW_NEVER;
}
