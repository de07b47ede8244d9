/* What a wait is for. To the hardware nearly all of them are polling loops. */
#include <string.h>

#include "front/hw/events/follower.h"

static tw_cause shown_cause(const tw_follower *f, tw_cause cause) {
    const tw_relay *relay = f->relay;
    const tw_follower *other = tw_follower_at(tw_hw_around(relay), cause.processor);
    if (!other->binary || cause.cycle < relay->start_cycle) {
        return (tw_cause){.processor = f->shown.id};
    }
    cause.pc = tw_shown_pc(other, cause.pc);
    cause.cycle = tw_shown_cycle(relay, cause.cycle);
    return cause;
}

static void tell_stall(tw_follower *f, tw_wait wait, uint64_t since, uint64_t cycle, tw_cause cause) {
    const tw_relay *relay = f->relay;
    if (wait.kind == TW_WAITS_POLLING && tw_is_cb_counter(wait.object)) {
        const tw_cb_register counter = tw_cb_counter_at(wait.object);
        wait =
            (tw_wait){.kind = counter.end == TW_BACK ? TW_WAITS_FOR_PAGES : TW_WAITS_FOR_ROOM, .object = counter.index};
    } else if (wait.kind == TW_WAITS_POLLING && tw_is_niu(wait.object)) {
        wait = (tw_wait){.kind = TW_WAITS_FOR_NOC};
    }
    TW_TELL_IN_TURN(f, STALL, .cycle = tw_shown_cycle(relay, cycle),
                    .stall = {wait, tw_shown_cycle(relay, since), cause});
}

/* While a processor waits for its Tensix thread, that thread's work and waits are what takes the time. */
void tw_follow_stall(tw_follower *f, const tw_stall_event *stall, uint64_t cycle) {
    if (stall->wait.kind != TW_WAITS_POLLING || (stall->wait.object && !tw_coprocessor_maps(stall->wait.object))) {
        tell_stall(f, stall->wait, stall->since, cycle, shown_cause(f, stall->cause));
    }
}

/* The store that ends it has been made already, by a processor that is ahead. */
void tw_follow_skipped_wait(tw_hw_processor *own, uint32_t address, uint64_t cycle) {
    tw_cause cause = {.processor = own->base.state.id};
    if (tw_is_cb_counter(address)) {
        const tw_cb_register counter = tw_cb_counter_at(address);
        cause = own->core->events.count_causes[counter.index][counter.end];
    }
    tell_stall(tw_follower_of(own), (tw_wait){.kind = TW_WAITS_POLLING, .object = address}, own->base.state.cycle,
               cycle, cause);
}

bool tw_find_flag_wait(const tw_follower *f, uint32_t address, tw_flag_wait *wait) {
    const tw_hart *hart = &f->own->base.hart;
    const tw_call_kind call = tw_call_now(f)->kind;
    if (call != TW_CALLS_AWAIT_VALUE && call != TW_CALLS_AWAIT_AT_LEAST) {
        return false;
    }
    const tw_instruction *at = tw_instruction_at(hart->code, hart->state.pc);
    uint32_t wanted = tw_compared_with(f, at, UINT32_MAX);
    if (call == TW_CALLS_AWAIT_AT_LEAST && wanted < UINT32_MAX && tw_tells_apart(f, at, wanted, wanted + 1)) {
        wanted++;
    }
    *wait = (tw_flag_wait){address, call == TW_CALLS_AWAIT_VALUE ? TW_UNTIL_EQUAL : TW_UNTIL_AT_LEAST, wanted};
    return call == TW_CALLS_AWAIT_VALUE ? tw_tells_apart(f, at, wanted, wanted + 1)
                                        : !wanted || tw_tells_apart(f, at, wanted - 1, wanted);
}

static tw_wait polled_wait(tw_follower *f) {
    const tw_wait wait = f->own->base.state.wait;
    const uint32_t address = wait.object & ~3U;
    tw_flag_wait flag;
    if (tw_is_cb_counter(address)) {
        return tw_tell_cb_wait(f, address);
    }
    if (tw_is_niu(address)) {
        return tw_tell_noc_wait(f, address);
    }
    if (address >= TW_L1_BYTES || !tw_find_flag_wait(f, address, &flag)) {
        return wait;
    }
    uint32_t word = 0;
    memcpy(&word, f->own->base.core->l1 + address, sizeof word);
    return (tw_wait){flag.until == TW_UNTIL_EQUAL ? TW_WAITS_FOR_VALUE : TW_WAITS_FOR_AT_LEAST, address, flag.value,
                     word};
}

static tw_wait tensix_wait(tw_tensix_need need) {
    if (need.kind == TW_NEEDS_FILLED_SRC || need.kind == TW_NEEDS_FREE_SRC) {
        return (tw_wait){.kind = need.kind == TW_NEEDS_FILLED_SRC ? TW_WAITS_FOR_OPERAND : TW_WAITS_FOR_SRC_BANK,
                         .object = need.subject};
    }
    if (need.kind == TW_NEEDS_MUTEX || need.subject != TW_DEST_SEMAPHORE) {
        return (tw_wait){.kind = TW_WAITS_FOR_UNIT};
    }
    return (tw_wait){.kind = need.kind == TW_NEEDS_POST ? TW_WAITS_FOR_COMMIT : TW_WAITS_FOR_FREE_DEST};
}

/* An instruction that its Tensix thread is stuck at comes before whatever its processor has gone on to. */
static bool show_stuck_thread(tw_follower *f) {
    const tw_coprocessor *coprocessor = f->own->core->coprocessor;
    if (f->shown.kind < TW_UNPACK || !coprocessor ||
        !tw_coprocessor_stuck(coprocessor, f->shown.kind - TW_UNPACK, &f->hold)) {
        return false;
    }
    tw_tell_due_deeds(f);
    tw_show_at(f, f->hold.origin.pc, f->own->kernel.is_heard ? f->own->base.state.cycle : f->end_cycle);
    f->shown.wait = tensix_wait(f->hold.need);
    return true;
}

void tw_show_last_state(tw_follower *f, bool is_deadlock) {
    tw_hw_processor *own = f->own;
    const tw_outcome *outcome = &tw_sim_of(own->core->hw)->outcome;
    const uint32_t refused_pc = outcome->processor == f->shown.id ? own->core->hw->launch.refused_pc : 0;
    if (refused_pc) {
        tw_tell_due_deeds(f);
        tw_show_at(f, refused_pc, own->base.state.cycle);
    } else if (is_deadlock && show_stuck_thread(f)) {
        f->shown.finished = false;
    } else if (!own->kernel.is_heard) {
        tw_tell_deeds_before(f, UINT64_MAX);
        f->calls.depth = 0;
        tw_show_at(f, f->end_pc, f->end_cycle);
        f->shown.finished = true;
    } else {
        tw_show_now(f);
        f->shown.wait = own->base.state.wait;
        if (own->waiter.awaits_tensix) {
            f->hold = (tw_tensix_hold){.text = "another thread has yet to act"};
            f->shown.wait = (tw_wait){.kind = TW_WAITS_FOR_UNIT};
        } else if (is_deadlock && f->shown.wait.kind == TW_WAITS_POLLING) {
            f->shown.wait = polled_wait(f);
        }
    }
    if (own->kernel.is_heard) { /* otherwise it may be starting up the next launch's kernel */
        tw_stop_hearing(own);
    }
}
