#include "check/memory/streaks.h"

#include "base/numbers.h"
#include "check/memory/propagation.h"
#include "check/order/flags.h"
#include "check/rules/bounds.h"
#include "sim/streaks.h"

typedef struct {
    tw_access *access;
    uint32_t recorded; /* the shadow has its accesses below this address */
    uint32_t limit;
} streak_grant;

typedef struct tw_core_streaks {
    const tw_processor_state *processor; /* NULL if none has any */
    tw_streaks *shared;                  /* with its hart */
    streak_grant grants[TW_STREAKS];
} core_streaks;

/* NULL if the core has none. */
static core_streaks *streaks_of(const tw_check *check, uint32_t core) {
    core_streaks *streaks = check->cores[core].streaks;
    return streaks && streaks->processor ? streaks : NULL;
}

static void take_back(tw_check *check, core_streaks *streaks) {
    streaks->shared->count = 0;
    streaks->processor = NULL;
    --check->streaking_cores;
}

/* A streak lies within one span of the shadow as it was when it was granted, and so within one bucket. */
static void record(tw_check *check, const tw_processor_state *processor, streak_grant *grant, uint32_t end) {
    const tw_span_run run = tw_shadow_cut(check, processor->core, grant->recorded, end - grant->recorded);
    grant->recorded = end;
    tw_extend_access(check, grant->access);
    if (run.bucket && grant->access->kind == TW_BY_STORE) {
        tw_spans_write(check, &run, grant->access, (tw_taint_label){0});
    } else if (run.bucket) {
        tw_spans_read(check, &run, grant->access, tw_clock_of(check, processor->id));
    }
}

/* Of two that share bytes, the one that reaches them first comes first in the list. */
void tw_record_streaks(tw_check *check, uint32_t core, const tw_processor_state *keeper) {
    core_streaks *streaks = streaks_of(check, core);
    if (!streaks) {
        return;
    }
    for (uint32_t i = 0; i < streaks->shared->count; i++) {
        const tw_streak *streak = &streaks->shared->items[i];
        if (streak->next != streaks->grants[i].recorded) {
            record(check, streaks->processor, &streaks->grants[i], streak->next);
            /* So that its next access is granted one again. */
            tw_recent_access_at(check, streaks->processor->id, streak->pc)->next_address = streak->next;
        }
    }
    if (streaks->processor != keeper) {
        take_back(check, streaks);
    }
}

/* Whether an access of `next` would be compared with nothing but the writer of `checked` and the core's own past. */
static bool asks_nothing_new(const tw_span *next, const tw_span *checked, const tw_vector_clock *clock) {
    for (const tw_reader *reader = next->readers; reader; reader = reader->next) {
        if (!tw_completes_on_core_before(reader->access, reader->access->kind == TW_BY_INCREMENT, clock)) {
            return false;
        }
    }
    return next->writer == checked->writer;
}

static uint32_t stop_at_range(tw_l1_range range, uint32_t address, uint32_t limit) {
    return range.address + range.bytes > address ? tw_min(limit, range.address) : limit;
}

/* The end of the bytes from `next` on that are to the checker as those of the access are. */
static uint32_t limit_of(tw_check *check, const tw_access_point *point, uint32_t next, uint32_t origin) {
    const tw_core_info *info = &check->info->cores[point->memory];
    uint32_t limit = 0;
    const tw_span *checked = tw_shadow_at(check, point->memory, point->address, &limit);
    const tw_span *span = limit > next ? checked : tw_shadow_at(check, point->memory, next, &limit);
    if (span != checked && !asks_nothing_new(span, checked, tw_clock_of(check, point->access->site.processor))) {
        return 0;
    }
    limit = stop_at_range(info->arguments, next, stop_at_range(info->semaphore_slots, next, limit));
    limit = tw_min(limit, tw_min(tw_end_of_bounds(check, point, origin), tw_end_of_data(check, point)));
    return point->writes ? limit : tw_min(limit, tw_end_of_defined(check, point->memory, next, span));
}

static bool overlaps(const core_streaks *streaks, uint32_t index, uint32_t next, uint32_t limit) {
    return streaks->shared->items[index].next < limit && next < streaks->grants[index].limit;
}

/* The streak that a new one has to stay behind, or TW_STREAKS for none. Ends them all if it cannot join them. */
static uint32_t make_room(core_streaks *streaks, uint32_t pc, uint32_t next, uint32_t limit) {
    uint32_t leader = TW_STREAKS;
    bool can_join = streaks->shared->count < TW_STREAKS;
    for (uint32_t i = 0; i < streaks->shared->count; i++) {
        const tw_streak *other = &streaks->shared->items[i];
        if (overlaps(streaks, i, next, limit)) {
            can_join &= leader == TW_STREAKS && other->next >= next && other->end == &streaks->grants[i].limit;
            leader = i;
        }
        can_join &= other->pc != pc;
    }
    streaks->shared->count = can_join ? streaks->shared->count : 0;
    return can_join ? leader : TW_STREAKS;
}

static bool keep_their_records(const tw_check *check, const core_streaks *streaks) {
    for (uint32_t i = 0; i < streaks->shared->count; i++) {
        if (tw_recent_access_at(check, streaks->processor->id, streaks->shared->items[i].pc)->access !=
            streaks->grants[i].access) {
            return false;
        }
    }
    return true;
}

void tw_offer_streak(tw_check *check, const tw_access_point *point, const tw_scalar_access *scalar) {
    const tw_processor_state *processor = scalar->processor;
    core_streaks *streaks = streaks_of(check, processor->core);
    const uint32_t next = scalar->address + scalar->bytes;
    tw_recent_access *recent = tw_recent_access_at(check, processor->id, processor->pc);
    const bool follows = recent->next_address == scalar->address;
    recent->next_address = next;
    if (streaks && !keep_their_records(check, streaks)) {
        take_back(check, streaks);
    }
    const uint32_t limit = follows && scalar->streaks ? limit_of(check, point, next, scalar->address_tag.origin) : 0;
    streaks = limit > next ? TW_STATE_IN(check, check->cores[processor->core].streaks) : NULL;
    if (!streaks) {
        return;
    }
    check->streaking_cores += !streaks->processor;
    streaks->processor = processor;
    streaks->shared = scalar->streaks;
    const uint32_t leader = make_room(streaks, processor->pc, next, limit);
    const uint32_t index = streaks->shared->count++;
    streaks->grants[index] = (streak_grant){point->access, next, limit};
    streaks->shared->items[index] = (tw_streak){processor->pc, tw_caller_of(processor), scalar->address_tag.origin,
                                                next, &streaks->grants[index].limit};
    if (leader != TW_STREAKS) {
        streaks->grants[leader].limit = tw_min(streaks->grants[leader].limit, limit);
        streaks->shared->items[index].end = &streaks->shared->items[leader].next;
    }
}
