#include "check/order/cbs.h"

#include <string.h>

#include "base/numbers.h"
#include "check/explain/names.h"
#include "check/explain/reporter.h"
#include "check/memory/shadow.h"
#include "check/rules/bounds.h"
#include "check/rules/cb_pages.h"
#include "check/tiles/jobs.h"

static const char *const asks[] = {[TW_BACK] = "reserves", [TW_FRONT] = "waits for"};
static const char *const moves[] = {[TW_BACK] = "pushes", [TW_FRONT] = "pops"};

/* One call. */
typedef struct {
    const tw_processor_state *processor;
    tw_cb_history *history;
    tw_cb_end end;
    uint32_t cb, pages, capacity;
} call;

/* The total that the other end must have reached for the call's pages to be there, or to be free. */
static uint32_t total_needed(const call *c) {
    const uint32_t total = c->history->ends[c->end].total + c->pages;
    return c->end == TW_FRONT ? total : total - tw_min(total, c->capacity);
}

static void report_count(tw_check *check, const call *c, tw_call_site other, const tw_wording *wording) {
    const tw_call_site site = tw_call_site_of(check, c->processor);
    c->history->is_faulty = true;
    if (tw_is_new_finding(check, TW_RULE_CB_COUNT, TW_SEVERITY_ERROR, site, other)) {
        tw_report(check, TW_RULE_CB_COUNT, TW_SEVERITY_ERROR, site, other, wording);
    }
}

static const char *name_call(tw_check *check, const call *c, const char *const verbs[]) {
    return tw_say(check, "%s %s", verbs[c->end], tw_name_count(check, c->pages, "page"));
}

static bool check_capacity(tw_check *check, const call *c, const char *const verbs[]) {
    if (c->pages <= c->capacity) {
        return true;
    }
    const bool exists = check->info->cores[c->processor->core].cb_mask >> c->cb & 1;
    report_count(check, c, TW_NOWHERE,
                 &(tw_wording){.message = exists ? tw_say(check, "a kernel %s of CB %u, which has room for %u",
                                                          name_call(check, c, verbs), c->cb, c->capacity)
                                                 : tw_say(check, "the program gives this core no CB %u", c->cb),
                               .help = exists ? "make the CB larger, or take fewer pages at a time"
                                              : "add the core to the CB's core_ranges"});
    return false;
}

/* Whoever pushed or popped last must have handed that end over. */
static void check_sole_user(tw_check *check, const call *c, const char *const verbs[]) {
    const tw_cb_side *side = &c->history->ends[c->end];
    if (side->last.stack &&
        !tw_happens_before(side->last.processor, side->last_time, tw_clock_of(check, c->processor->id))) {
        report_count(check, c, side->last,
                     &(tw_wording){.message = tw_say(check, "CB %u has two %s with no order between them", c->cb,
                                                     c->end == TW_BACK ? "producers" : "consumers"),
                                   .help = "give each its own CB, or hand this one over with a semaphore",
                                   .first = name_call(check, c, verbs),
                                   .second = moves[c->end]});
    }
}

static void check_other_waiters(tw_check *check, const call *c) {
    const tw_cb_side *front = &c->history->ends[TW_FRONT];
    const tw_vector_clock *clock = tw_clock_of(check, c->processor->id);
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE; kind++) {
        const tw_cb_user *user = &front->users[kind];
        const bool is_on_page = user->time == UINT32_MAX || user->held > front->total;
        if (kind != c->processor->kind && user->site.stack && is_on_page &&
            !tw_happens_before(user->site.processor, user->time, clock)) {
            report_count(
                check, c, user->site,
                &(tw_wording){.message = tw_say(check, "CB %u has two consumers with no order between them", c->cb),
                              .help = "pop a page only when every processor that waits for it has finished with it",
                              .first = name_call(check, c, moves),
                              .second = "waits for the same page"});
        }
    }
}

static void follow_request(tw_check *check, const call *c) {
    tw_cb_user *user = &c->history->ends[c->end].users[c->processor->kind];
    user->site = tw_call_site_of(check, c->processor);
    user->time = UINT32_MAX;
    tw_notice_arena(check, c->processor, c->cb);
    if (!c->history->is_faulty && check_capacity(check, c, asks) && c->end == TW_FRONT) {
        check_sole_user(check, c, asks);
    }
}

/* It acquires from the earliest step of the other end that would have ended the wait. */
static void follow_acquire(tw_check *check, const call *c) {
    tw_cb_side *side = &c->history->ends[c->end];
    tw_cb_user *user = &side->users[c->processor->kind];
    tw_vector_clock *clock = tw_clock_of(check, c->processor->id);
    if (side->total + c->pages > user->held) {
        const uint32_t needed = total_needed(c);
        const tw_cb_step *step = needed && c->pages ? tw_cb_step_reaching(&c->history->ends[!c->end], needed) : NULL;
        if (step) {
            tw_acquire(&check->order->clocks, clock, &step->clock);
        }
        user->held = side->total + c->pages;
    }
    if (user->time != UINT32_MAX) {
        user->site = tw_call_site_of(check, c->processor);
    }
    tw_tick(clock);
    user->time = tw_now(clock);
}

static void report_no_room(tw_check *check, tw_call_site site, uint32_t cb) {
    TW_ERROR_AT(check, CB_COUNT, site, TW_NOWHERE,
                .message = tw_say(check, "CB %u is pushed when it may have no room", cb),
                .help = "call cb_reserve_back() for these pages first");
}

static bool happens_before_call(const tw_check *check, const call *c, const tw_cb_step *step) {
    return step && tw_clock_happens_before(&step->clock, tw_clock_of(check, c->processor->id));
}

/* With compute at both ends, a pop counts if it comes before the next unpack in the source, as the threads may lag. */
static void resolve_unreserved_push(tw_check *check, tw_cb_history *history, uint32_t cb) {
    const tw_cb_step *pop = history->unreserved_push.site.stack
                                ? tw_cb_step_reaching(&history->ends[TW_FRONT], history->unreserved_push.count)
                                : NULL;
    if (!pop) {
        return;
    }
    if (pop->clock.kind != TW_UNPACK || pop->last_unpack > history->unreserved_push.allowed) {
        history->is_faulty = true;
        report_no_room(check, history->unreserved_push.site, cb);
    }
    history->unreserved_push.site = TW_NOWHERE;
}

static void check_room(tw_check *check, const call *c) {
    const uint32_t needed = total_needed(c);
    if (!needed || happens_before_call(check, c, tw_cb_step_reaching(&c->history->ends[TW_FRONT], needed))) {
        return;
    }
    const tw_call_site site = tw_call_site_of(check, c->processor);
    if (c->processor->kind != TW_PACK) {
        c->history->is_faulty = true;
        report_no_room(check, site, c->cb);
    } else if (!c->history->unreserved_push.site.stack) {
        const uint32_t unpack_time = tw_clock_of(check, c->processor->id)->local_times[TW_UNPACK];
        c->history->unreserved_push = (tw_cb_suspicion){.site = site, .count = needed, .allowed = unpack_time};
        resolve_unreserved_push(check, c->history, c->cb);
    }
}

static void report_unpushed(tw_check *check, tw_call_site site, uint32_t cb, uint32_t pages) {
    TW_ERROR_AT(check, CB_COUNT, site, TW_NOWHERE,
                .message = tw_say(check, "CB %u is popped of pages that may not have been pushed", cb),
                .help = "call cb_wait_front() for these pages first, and pop no more than was pushed",
                .first = tw_say(check, "pops %s", tw_name_count(check, pages, "page")));
}

/* Pops may walk through a shard that is there from the start, as long as nobody ever pushes it. */
static void check_pushed(tw_check *check, const call *c) {
    tw_cb_history *history = c->history;
    if (happens_before_call(check, c, tw_cb_step_reaching(&history->ends[TW_BACK], total_needed(c)))) {
        return;
    }
    const tw_call_site site = tw_call_site_of(check, c->processor);
    const uint32_t address = check->info->cores[c->processor->core].cbs[c->cb].address;
    if (history->ends[TW_BACK].total || !tw_may_be_shard(check, address)) {
        history->is_faulty = true;
        report_unpushed(check, site, c->cb, c->pages);
    } else if (!history->unpushed.site.stack) {
        history->unpushed = (tw_cb_suspicion){.site = site, .count = c->pages};
    }
}

static void check_counts(tw_check *check, const call *c) {
    if (check_capacity(check, c, moves)) {
        check_sole_user(check, c, moves);
    }
    if (!c->history->is_faulty && c->end == TW_FRONT) {
        check_other_waiters(check, c);
    }
    if (!c->history->is_faulty) {
        (c->end == TW_BACK ? check_room : check_pushed)(check, c);
    }
}

static void add_step(tw_check *check, const call *c) {
    tw_cb_side *ends = c->history->ends;
    tw_cb_step *step = tw_cb_add_step(check, &ends[c->end], c->processor, c->pages);
    if (!step) {
        return;
    }
    if (c->end == TW_FRONT) {
        step->last_unpack = tw_last_unpack(check, c->processor->core);
        resolve_unreserved_push(check, c->history, c->cb);
        tw_cb_drop_steps(check, &ends[TW_BACK], ends[TW_FRONT].total + 1);
    } else if (!c->history->unreserved_push.site.stack && ends[TW_BACK].total > c->capacity) {
        tw_cb_drop_steps(check, &ends[TW_FRONT], ends[TW_BACK].total - c->capacity + 1);
    }
}

static void follow_advance(tw_check *check, const call *c) {
    if (c->pages == 0) {
        return;
    }
    tw_notice_arena(check, c->processor, c->cb);
    if (!c->history->is_faulty) {
        check_counts(check, c);
    }
    if (!c->history->is_faulty) {
        tw_check_moved_pages(check, c->processor, c->end, c->cb, c->pages);
    }
    add_step(check, c);
}

/* Here `pages` is the counter's value. */
static void follow_counter_load(tw_check *check, const call *c) {
    const tw_cb_side *side = &c->history->ends[c->end];
    /* A compute thread's step reaches the counter late. */
    const uint32_t seen = side->total - (uint16_t)(side->total - c->pages);
    const tw_cb_step *step = seen ? tw_cb_step_reaching(side, seen) : NULL;
    if (step && step->total == seen) {
        tw_acquire(&check->order->clocks, tw_clock_of(check, c->processor->id), &step->clock);
    }
    tw_cb_user *user = &c->history->ends[!c->end].users[c->processor->kind];
    user->held = tw_max(user->held, c->end == TW_BACK ? seen : seen + c->capacity);
}

/* A push or a pop, but for its pages: the kernel moves its pointer for itself, before or after. */
static void follow_counter_store(tw_check *check, call c) {
    tw_cb_side *side = &c.history->ends[c.end];
    const uint16_t value = (uint16_t)c.pages;
    c.pages = (uint16_t)(value - side->total);
    if (c.pages > INT16_MAX) { /* a step back: the kernel resets the counts, and keeps them for itself */
        c.history->is_faulty = true;
        tw_cb_drop_steps(check, side, UINT32_MAX);
        memset(side->users, 0, sizeof side->users);
        side->total = 0;
        c.pages = value;
    }
    if (c.pages && !c.history->is_faulty) {
        check_counts(check, &c);
    }
    add_step(check, &c);
}

void tw_follow_cb(tw_check *check, const tw_event *event) {
    const tw_cb_event *cb = &event->cb;
    const tw_cb_pointers view = tw_cb_pointers_of(check, event->processor->id, cb->index);
    if (event->kind == TW_EVENT_CB_ACQUIRED) {
        tw_shadow_prefetch(check, event->processor->core, cb->end == TW_BACK ? view.write_at : view.read_at);
    }
    const call c = {.processor = event->processor,
                    .history = tw_cb_history_of(check, event->processor->core, cb->index),
                    .end = cb->end,
                    .cb = cb->index,
                    .pages = cb->pages,
                    .capacity = view.pages};
    if (!c.history) {
        return;
    }
    if (event->kind == TW_EVENT_CB_REQUESTED) {
        follow_request(check, &c);
    } else if (event->kind == TW_EVENT_CB_ACQUIRED) {
        follow_acquire(check, &c);
    } else if (event->kind == TW_EVENT_CB_ADVANCED) {
        follow_advance(check, &c);
    } else if (event->kind == TW_EVENT_CB_COUNTER_LOADED) {
        follow_counter_load(check, &c);
    } else {
        follow_counter_store(check, c);
    }
}

void tw_conclude_cb_counts(tw_check *check, uint32_t core, uint32_t cb) {
    const tw_cb_history *history = check->cores[core].cbs[cb];
    if (history->unreserved_push.site.stack && !history->is_faulty) {
        report_no_room(check, history->unreserved_push.site, cb);
    }
    if (history->unpushed.site.stack && history->ends[TW_BACK].total && !history->is_faulty) {
        report_unpushed(check, history->unpushed.site, cb, history->unpushed.count);
    }
}

bool tw_cb_holds(const tw_check *check, uint32_t processor, uint32_t cb, uint32_t address, uint32_t bytes) {
    const tw_cb_history *history = check->cores[tw_core_of(processor)].cbs[cb];
    const tw_cb_pointers view = tw_cb_pointers_of(check, processor, cb);
    for (tw_cb_end end = TW_BACK; history && end <= TW_FRONT; end++) {
        const tw_cb_side *side = &history->ends[end];
        const uint32_t held = side->users[tw_kind_of(processor)].held;
        const uint64_t window = (uint64_t)(held - tw_min(held, side->total)) * view.page_bytes;
        if ((uint64_t)(address - (end == TW_BACK ? view.write_at : view.read_at)) + bytes <= window) {
            return true;
        }
    }
    return false;
}
