/* Keeps a compute thread's events in program order. Its processor runs ahead of the instructions that it has pushed,
 * so a wait for a CB would otherwise seem to come before an unpack or a pack that it follows. */
#include <string.h>

#include "front/hw/events/follower.h"

/* The API's functions that are not inlined count as a part of the line that calls them. */
static void show(tw_follower *f, uint32_t pc, uint32_t depth, const uint32_t *callers, uint64_t cycle) {
    while (depth && !tw_mark_at(f, pc).has_author) {
        pc = callers[--depth];
    }
    f->shown.pc = tw_shown_pc(f, pc);
    f->shown.cycle = tw_shown_cycle(f->relay, cycle);
    f->shown.depth = depth;
    for (uint32_t i = 0; i < depth; i++) {
        f->shown.callers[i] = tw_shown_pc(f, callers[i]);
    }
}

void tw_show_at(tw_follower *f, uint32_t pc, uint64_t cycle) { show(f, pc, f->calls.depth, f->calls.callers, cycle); }

static void tell(tw_follower *f, tw_deed *deed) {
    if (deed->kind == TW_DEED_CALLS) {
        f->calls = deed->calls;
        return;
    }
    tw_show_at(f, deed->pc, deed->cycle);
    if (deed->kind == TW_DEED_EVENT) {
        deed->event.processor = &f->shown;
        deed->event.cycle = tw_max64(deed->event.cycle, f->shown.cycle);
        tw_tell(&f->relay->audience, &deed->event);
    } else {
        tw_tell_cb_deed(f, deed);
    }
}

static tw_deed *held_at(const tw_follower *f, uint32_t place) {
    return &f->own->core->backlog.held[(f->first_held + place) % TW_HELD_DEEDS][f->shown.kind];
}

/* Starting again at the ring's first slot keeps the rest of it out of this computer's cache. */
__attribute__((noinline)) static void tell_first_held(tw_follower *f) {
    tw_deed *first = held_at(f, 0);
    f->first_held = --f->held_count ? f->first_held + 1 : 0;
    f->first_pushes = held_at(f, 0)->pushes;
    tell(f, first);
}

void tw_tell_deeds_before(tw_follower *f, uint64_t push) {
    while (f->held_count && f->first_pushes <= push) {
        tell_first_held(f);
    }
}

static tw_tensix_progress progress_of(const tw_follower *f) {
    const tw_coprocessor *coprocessor = f->own->core->coprocessor;
    return coprocessor && f->shown.kind >= TW_UNPACK ? tw_coprocessor_progress(coprocessor, f->shown.kind - TW_UNPACK)
                                                     : (tw_tensix_progress){0};
}

void tw_tell_due_deeds(tw_follower *f) {
    if (f->held_count) {
        tw_tell_deeds_before(f, progress_of(f).executed);
    }
}

static void tell_or_hold(tw_follower *f, tw_deed *deed) {
    const tw_tensix_progress progress = progress_of(f);
    tw_tell_deeds_before(f, progress.executed);
    if (progress.executed == progress.pushed) {
        tell(f, deed);
        return;
    }
    if (f->held_count == TW_HELD_DEEDS) {
        tell_first_held(f);
    }
    deed->pushes = progress.pushed;
    f->first_pushes = f->held_count ? f->first_pushes : deed->pushes;
    *held_at(f, f->held_count++) = *deed;
}

void tw_follow_calls(tw_hw_processor *own) {
    const tw_processor_state *state = &own->base.state;
    tw_follower *f = tw_follower_of(own);
    tw_callers *latest = &f->latest_calls;
    const uint32_t depth = tw_min(state->depth, TW_MAX_CALL_DEPTH);
    uint32_t differences = depth ^ latest->depth;
    for (uint32_t i = 0; i < depth; i++) {
        differences |= latest->callers[i] ^ state->callers[i];
    }
    if (differences) {
        latest->depth = depth;
        memcpy(latest->callers, state->callers, sizeof latest->callers);
        own->kernel.is_in_call = depth;
        tell_or_hold(f, &(tw_deed){.kind = TW_DEED_CALLS, .calls = *latest});
    }
}

void tw_add_deed(tw_follower *f, tw_deed *deed) {
    deed->pc = f->own->base.state.pc;
    deed->cycle = f->own->base.state.cycle;
    tw_follow_calls(f->own);
    tell_or_hold(f, deed);
}

void tw_show_now(tw_follower *f) {
    const tw_processor_state *state = &f->own->base.state;
    tw_tell_deeds_before(f, UINT64_MAX);
    show(f, state->pc, tw_min(state->depth, TW_MAX_CALL_DEPTH), state->callers, state->cycle);
}
