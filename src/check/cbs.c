#include "check/cbs.h"

#include <string.h>

#include "base/numbers.h"
#include "check/bounds.h"
#include "check/cb_pages.h"
#include "check/cb_view.h"
#include "check/compute.h"
#include "check/names.h"
#include "check/reporter.h"

static const char *const asks[] = {[TW_BACK] = "reserves", [TW_FRONT] = "waits for"};
static const char *const moves[] = {[TW_BACK] = "pushes", [TW_FRONT] = "pops"};

/* One call. */
typedef struct {
    const tw_processor_state *processor;
    tw_cb_record *record;
    tw_cb_end end;
    uint32_t cb, pages, capacity;
} call;

static call call_of(tw_check *check, const tw_processor_state *processor, tw_cb_end end, uint32_t cb, uint32_t pages) {
    return (call){processor, tw_cb_record_of(check, processor->core, cb), end, cb,
                  pages,     processor->firmware->cbs[cb].fifo_num_pages};
}

/* The total that the other end must have reached for the call's pages to be there, or to be free. */
static uint32_t total_needed(const call *c) {
    const uint32_t total = c->record->ends[c->end].total + c->pages;
    return c->end == TW_FRONT ? total : total - tw_min(total, c->capacity);
}

static void report_count(tw_check *check, const call *c, tw_spot other, const tw_wording *wording) {
    const tw_spot spot = tw_spot_of(check, c->processor);
    c->record->is_faulty = true;
    if (tw_is_news(check, TW_RULE_CB_COUNT, TW_SEVERITY_ERROR, spot, other)) {
        tw_report(check, TW_RULE_CB_COUNT, TW_SEVERITY_ERROR, spot, other, wording);
    }
}

static const char *name_call(tw_check *check, const call *c, const char *const verbs[]) {
    return TW_SAY(check, "%s %s", verbs[c->end], tw_name_count(check, c->pages, "page"));
}

static bool check_capacity(tw_check *check, const call *c, const char *const verbs[]) {
    if (c->pages <= c->capacity) {
        return true;
    }
    const bool exists = check->setups[c->processor->core].cb_mask >> c->cb & 1;
    report_count(check, c, TW_NOWHERE,
                 &(tw_wording){.message = exists ? TW_SAY(check, "a kernel %s of CB %u, which has room for %u",
                                                          name_call(check, c, verbs), c->cb, c->capacity)
                                                 : TW_SAY(check, "the program gives this core no CB %u", c->cb),
                               .help = exists ? "make the CB larger, or take fewer pages at a time"
                                              : "add the core to the CB's core_ranges"});
    return false;
}

/* Whoever pushed or popped last must have handed that end over. */
static void check_sole_user(tw_check *check, const call *c, const char *const verbs[]) {
    const tw_cb_side *side = &c->record->ends[c->end];
    if (side->last.site && !tw_knows(tw_clock_of(check, c->processor->id), side->last.processor, side->last_time)) {
        report_count(check, c, side->last,
                     &(tw_wording){.message = TW_SAY(check, "CB %u has two %s with no order between them", c->cb,
                                                     c->end == TW_BACK ? "producers" : "consumers"),
                                   .help = "give each its own CB, or hand this one over with a semaphore",
                                   .first = name_call(check, c, verbs),
                                   .second = moves[c->end]});
    }
}

static void check_other_waiters(tw_check *check, const call *c) {
    const tw_cb_side *front = &c->record->ends[TW_FRONT];
    const tw_clock *clock = tw_clock_of(check, c->processor->id);
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE; kind++) {
        const tw_cb_user *user = &front->users[kind];
        const bool is_on_page = user->time == UINT32_MAX || user->held > front->total;
        if (kind != c->processor->kind && user->spot.site && is_on_page &&
            !tw_knows(clock, user->spot.processor, user->time)) {
            report_count(
                check, c, user->spot,
                &(tw_wording){.message = TW_SAY(check, "CB %u has two consumers with no order between them", c->cb),
                              .help = "pop a page only when every processor that waits for it has finished with it",
                              .first = name_call(check, c, moves),
                              .second = "waits for the same page"});
        }
    }
}

void tw_cb_asks(tw_check *check, const tw_processor_state *processor, tw_cb_end end, uint32_t cb, uint32_t pages) {
    const call c = call_of(check, processor, end, cb, pages);
    tw_cb_user *user = &c.record->ends[end].users[processor->kind];
    user->spot = tw_spot_of(check, processor);
    user->time = UINT32_MAX;
    tw_notice_arena(check, processor, cb);
    if (!c.record->is_faulty && check_capacity(check, &c, asks) && end == TW_FRONT) {
        check_sole_user(check, &c, asks);
    }
}

void tw_cb_gets(tw_check *check, const tw_processor_state *processor, tw_cb_end end, uint32_t cb, uint32_t pages) {
    const call c = call_of(check, processor, end, cb, pages);
    tw_cb_side *side = &c.record->ends[end];
    tw_cb_user *user = &side->users[processor->kind];
    tw_clock *clock = tw_clock_of(check, processor->id);
    if (side->total + pages > user->held) {
        const uint32_t needed = total_needed(&c);
        const tw_cb_step *step = needed && pages ? tw_cb_step_reaching(&c.record->ends[!end], needed) : NULL;
        if (step) {
            tw_learn(&check->order->clocks, clock, &step->clock);
        }
        user->held = side->total + pages;
    }
    if (user->time != UINT32_MAX) {
        user->spot = tw_spot_of(check, processor);
    }
    tw_tick(clock);
    user->time = tw_now(clock);
}

static void report_crowding(tw_check *check, tw_spot spot, uint32_t cb) {
    TW_ERROR_AT(check, CB_COUNT, spot, TW_NOWHERE,
                .message = TW_SAY(check, "CB %u is pushed when it may have no room", cb),
                .help = "call cb_reserve_back() for these pages first");
}

static bool is_known(const tw_check *check, const call *c, const tw_cb_step *step) {
    return step && tw_knows_clock(tw_clock_of(check, c->processor->id), &step->clock);
}

/* With compute at both ends, a pop counts if it comes before the next unpack in the source, as the threads may lag. */
static void settle_crowding(tw_check *check, tw_cb_record *record, uint32_t cb) {
    const tw_cb_step *pop =
        record->crowded.spot.site ? tw_cb_step_reaching(&record->ends[TW_FRONT], record->crowded.count) : NULL;
    if (!pop) {
        return;
    }
    if (pop->clock.kind != TW_UNPACK || pop->last_unpack > record->crowded.allowed) {
        record->is_faulty = true;
        report_crowding(check, record->crowded.spot, cb);
    }
    record->crowded.spot = TW_NOWHERE;
}

static void check_room(tw_check *check, const call *c) {
    const uint32_t needed = total_needed(c);
    if (!needed || is_known(check, c, tw_cb_step_reaching(&c->record->ends[TW_FRONT], needed))) {
        return;
    }
    const tw_spot spot = tw_spot_of(check, c->processor);
    if (c->processor->kind != TW_PACK) {
        c->record->is_faulty = true;
        report_crowding(check, spot, c->cb);
    } else if (!c->record->crowded.spot.site) {
        const uint32_t unpack_time = tw_clock_of(check, c->processor->id)->near[TW_UNPACK];
        c->record->crowded = (tw_cb_doubt){.spot = spot, .count = needed, .allowed = unpack_time};
        settle_crowding(check, c->record, c->cb);
    }
}

static void report_unpushed(tw_check *check, tw_spot spot, uint32_t cb, uint32_t pages) {
    TW_ERROR_AT(check, CB_COUNT, spot, TW_NOWHERE,
                .message = TW_SAY(check, "CB %u is popped of pages that may not have been pushed", cb),
                .help = "call cb_wait_front() for these pages first, and pop no more than was pushed",
                .first = TW_SAY(check, "pops %s", tw_name_count(check, pages, "page")));
}

/* Pops may walk through a shard that is there from the start, as long as nobody ever pushes it. */
static void check_pushed(tw_check *check, const call *c) {
    tw_cb_record *record = c->record;
    if (is_known(check, c, tw_cb_step_reaching(&record->ends[TW_BACK], total_needed(c)))) {
        return;
    }
    const tw_spot spot = tw_spot_of(check, c->processor);
    const uint32_t address = check->setups[c->processor->core].cbs[c->cb].address;
    if (record->ends[TW_BACK].total || !tw_tensor_at(check->tensors, TW_L1, address)) {
        record->is_faulty = true;
        report_unpushed(check, spot, c->cb, c->pages);
    } else if (!record->unpushed.spot.site) {
        record->unpushed = (tw_cb_doubt){.spot = spot, .count = c->pages};
    }
}

static void check_move(tw_check *check, const call *c) {
    if (check_capacity(check, c, moves)) {
        check_sole_user(check, c, moves);
    }
    if (!c->record->is_faulty && c->end == TW_FRONT) {
        check_other_waiters(check, c);
    }
    if (!c->record->is_faulty) {
        (c->end == TW_BACK ? check_room : check_pushed)(check, c);
    }
    if (!c->record->is_faulty) {
        tw_check_moved_pages(check, c->processor, c->end, c->cb, c->pages);
    }
}

static void add_step(tw_check *check, const call *c) {
    tw_cb_side *ends = c->record->ends;
    tw_cb_step *step = tw_cb_add_step(check, &ends[c->end], c->processor, c->pages);
    if (c->end == TW_FRONT) {
        step->last_unpack = tw_last_unpack(check, c->processor->core);
        settle_crowding(check, c->record, c->cb);
        tw_cb_drop_steps(check, &ends[TW_BACK], ends[TW_FRONT].total + 1);
    } else if (!c->record->crowded.spot.site && ends[TW_BACK].total > c->capacity) {
        tw_cb_drop_steps(check, &ends[TW_FRONT], ends[TW_BACK].total - c->capacity + 1);
    }
}

void tw_cb_moves(tw_check *check, const tw_processor_state *processor, tw_cb_end end, uint32_t cb, uint32_t pages) {
    const call c = call_of(check, processor, end, cb, pages);
    if (pages == 0) {
        return;
    }
    tw_notice_arena(check, processor, cb);
    if (!c.record->is_faulty) {
        check_move(check, &c);
    }
    add_step(check, &c);
}

static call counter_call(tw_check *check, const tw_access *access) {
    const uint32_t offset = access->address - TW_CB_REGISTERS_BASE;
    const tw_cb_end end = offset % TW_CB_REGISTERS_STRIDE == TW_CB_PUSHED_OFFSET ? TW_BACK : TW_FRONT;
    return call_of(check, access->processor, end, offset / TW_CB_REGISTERS_STRIDE, 0);
}

void tw_cb_counter_loaded(tw_check *check, const tw_access *access) {
    const call c = counter_call(check, access);
    const tw_cb_side *side = &c.record->ends[c.end];
    /* A compute thread's step reaches the counter late. */
    const uint32_t seen = side->total - (uint16_t)(side->total - access->value);
    const tw_cb_step *step = seen ? tw_cb_step_reaching(side, seen) : NULL;
    if (step && step->total == seen) {
        tw_learn(&check->order->clocks, tw_clock_of(check, access->processor->id), &step->clock);
    }
    tw_cb_user *user = &c.record->ends[!c.end].users[access->processor->kind];
    user->held = tw_max(user->held, c.end == TW_BACK ? seen : seen + c.capacity);
}

void tw_cb_counter_stored(tw_check *check, const tw_access *access) {
    call c = counter_call(check, access);
    tw_cb_side *side = &c.record->ends[c.end];
    c.pages = (uint16_t)(access->value - side->total);
    c.record->is_faulty = true; /* the kernel keeps its own accounts */
    if (c.pages > INT16_MAX) {  /* and starts them again */
        tw_cb_drop_steps(check, side, UINT32_MAX);
        memset(side->users, 0, sizeof side->users);
        side->total = 0;
        c.pages = (uint16_t)access->value;
    }
    add_step(check, &c);
}

void tw_conclude_cb_counts(tw_check *check, uint32_t core, uint32_t cb) {
    const tw_cb_record *record = check->cores[core].cbs[cb];
    if (record->crowded.spot.site && !record->is_faulty) {
        report_crowding(check, record->crowded.spot, cb);
    }
    if (record->unpushed.spot.site && record->ends[TW_BACK].total && !record->is_faulty) {
        report_unpushed(check, record->unpushed.spot, cb, record->unpushed.count);
    }
}

bool tw_cb_holds(const tw_check *check, uint32_t processor, uint32_t cb, uint32_t address, uint32_t bytes) {
    const tw_cb_record *record = check->cores[tw_core_of(processor)].cbs[cb];
    const tw_cb_view view = tw_cb_view_of(tw_chip_processor(check->chip, processor), cb);
    for (tw_cb_end end = TW_BACK; record && end <= TW_FRONT; end++) {
        const tw_cb_side *side = &record->ends[end];
        const uint32_t held = side->users[tw_kind_of(processor)].held;
        const uint64_t window = (uint64_t)(held - tw_min(held, side->total)) * view.page_bytes;
        if ((uint64_t)(address - (end == TW_BACK ? view.write_at : view.read_at)) + bytes <= window) {
            return true;
        }
    }
    return false;
}
