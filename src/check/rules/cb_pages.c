#include "check/rules/cb_pages.h"

#include "base/numbers.h"
#include "check/explain/names.h"
#include "check/explain/reporter.h"
#include "check/memory/races.h"
#include "check/order/transfers.h"
#include "check/rules/bounds.h"

static uint32_t pointer_of(const tw_cb_pointers *view, tw_cb_end end) {
    return end == TW_BACK ? view->write_at : view->read_at;
}

/* Whether the kernel has put the pointer somewhere else than its pushes or pops would have. */
static bool is_moved(const tw_check *check, const tw_processor_state *processor, tw_cb_end end, uint32_t cb) {
    const tw_cb_info *info = &check->info->cores[processor->core].cbs[cb];
    const tw_cb_pointers view = tw_cb_pointers_of(check, processor->id, cb);
    const uint32_t moved = check->cores[processor->core].cbs[cb]->ends[end].users[processor->kind].moved;
    return !view.pages || pointer_of(&view, end) != info->address + moved % view.pages * view.page_bytes;
}

static void report_in_flight(tw_check *check, const tw_processor_state *processor, uint32_t cb,
                             const tw_access_point *transfer) {
    const tw_call_site site = tw_call_site_of(check, processor);
    tw_access *access = transfer->access;
    access->is_blamed = true;
    if (transfer->writes) {
        TW_ERROR_AT(check, READ_IN_FLIGHT, site, access->site,
                    .message = tw_say(check, "CB %u is pushed while a read into it may still be under way", cb),
                    .help = "call noc_async_read_barrier() between the two", .second = tw_name_access(check, transfer));
    } else {
        TW_ERROR_AT(check, SOURCE_IN_FLIGHT, site, access->site,
                    .message = tw_say(check, "CB %u is popped while a transfer may still be reading it", cb),
                    .help = access->kind == TW_BY_READ
                                ? "call noc_async_read_barrier() between the two"
                                : "call noc_async_writes_flushed() between the two, or the posted "
                                  "flush after a posted write",
                    .second = tw_name_access(check, transfer));
    }
}

static void check_transfer(tw_check *check, const tw_processor_state *processor, uint32_t cb,
                           const tw_access_point *point) {
    const tw_access *access = point->access;
    const bool concerns = access && (point->writes ? access->kind == TW_BY_READ
                                                   : tw_is_transfer(access) && access->kind != TW_BY_INCREMENT);
    if (concerns && access->site.processor == processor->id &&
        !tw_access_happens_before(check, point, tw_clock_of(check, processor->id))) {
        report_in_flight(check, processor, cb, point);
    }
}

/* The processor's own reads into pages that it pushes, or transfers from pages that it pops. */
static void check_in_flight(tw_check *check, const tw_processor_state *processor, tw_cb_end end, uint32_t cb,
                            uint32_t address, uint32_t limit) {
    for (uint32_t next = 0; address < limit; address = next) {
        const tw_span *span = tw_shadow_at(check, processor->core, address, &next);
        if (end == TW_BACK) {
            check_transfer(check, processor, cb, &(tw_access_point){span->writer, processor->core, address, true});
        }
        for (const tw_reader *reader = span->readers; end == TW_FRONT && reader; reader = reader->next) {
            check_transfer(check, processor, cb, &(tw_access_point){reader->access, processor->core, address, false});
        }
    }
}

static void check_reserved(tw_check *check, const tw_processor_state *processor, uint32_t cb, uint32_t pages) {
    tw_cb_history *history = check->cores[processor->core].cbs[cb];
    const tw_cb_side *back = &history->ends[TW_BACK];
    const tw_cb_user *user = &back->users[processor->kind];
    const uint32_t reserved = user->held - tw_min(user->held, back->total);
    if (reserved >= pages || history->unreserved.site.stack) {
        return;
    }
    const tw_cb_pointers view = tw_cb_pointers_of(check, processor->id, cb);
    const uint32_t limit = tw_min(view.write_at + pages * view.page_bytes, TW_L1_BYTES);
    for (uint32_t address = view.write_at + reserved * view.page_bytes, next = 0; address < limit; address = next) {
        const tw_access *writer = tw_shadow_at(check, processor->core, address, &next)->writer;
        if (writer && writer->site.processor == processor->id) {
            history->unreserved = (tw_cb_suspicion){tw_call_site_of(check, processor), writer->site, pages, reserved};
            return;
        }
    }
}

void tw_check_moved_pages(tw_check *check, const tw_processor_state *processor, tw_cb_end end, uint32_t cb,
                          uint32_t pages) {
    const tw_cb_pointers view = tw_cb_pointers_of(check, processor->id, cb);
    const uint32_t start = pointer_of(&view, end);
    const uint64_t limit = start + (uint64_t)pages * view.page_bytes;
    if (view.limit - start - 1 < view.bytes && limit > view.limit) {
        const tw_call_site site = tw_call_site_of(check, processor);
        check->cores[processor->core].cbs[cb]->is_faulty = true;
        TW_ERROR_AT(
            check, CB_WINDOW, site, TW_NOWHERE,
            .message = tw_say(check, "a %s of %s crosses the end of CB %u, with %u of its %u left before the end",
                              end == TW_BACK ? "push" : "pop", tw_name_count(check, pages, "page"), cb,
                              (view.limit - start) / tw_max(view.page_bytes, 1), view.pages),
            .help = "the steps of each lap must add up to the CB's size exactly");
        return;
    }
    if (tw_has_transfers_open(check, processor->id, end == TW_FRONT) && limit <= TW_L1_BYTES) {
        check_in_flight(check, processor, end, cb, start, (uint32_t)limit);
    }
    if (end == TW_BACK) {
        check_reserved(check, processor, cb, pages);
    }
}

static void check_waited(tw_check *check, const tw_processor_state *processor, const tw_access_point *point,
                         const tw_job_event *job) {
    tw_cb_history *history = check->cores[processor->core].cbs[job->cb];
    const tw_cb_pointers view = tw_cb_pointers_of(check, processor->id, job->cb);
    const tw_cb_side *front = &history->ends[TW_FRONT];
    const tw_cb_user *user = &front->users[TW_UNPACK];
    const uint32_t waited = user->held - tw_min(user->held, front->total);
    const uint64_t reach = (uint64_t)(point->address - view.read_at) + job->bytes;
    if (reach <= (uint64_t)waited * view.page_bytes || history->unwaited.site.stack || history->is_faulty ||
        is_moved(check, processor, TW_FRONT, job->cb)) {
        return;
    }
    /* A shard that was there before the launch needs no wait. */
    uint32_t end = 0;
    if (tw_shadow_at(check, processor->core, point->address, &end)->writer || !tw_may_be_shard(check, point->address)) {
        history->unwaited = (tw_cb_suspicion){point->access->site, user->site, job->tile, waited};
    }
}

bool tw_check_tile_place(tw_check *check, const tw_processor_state *processor, const tw_access_point *point,
                         const tw_job_event *job) {
    tw_cb_history *history = tw_cb_history_of(check, processor->core, job->cb);
    if (!history || !tw_check_knows(check, TW_KNOWS_CBS)) {
        return history != NULL;
    }
    const tw_cb_pointers view = tw_cb_pointers_of(check, processor->id, job->cb);
    const tw_cb_info *info = &check->info->cores[processor->core].cbs[job->cb];
    if (point->address >= info->address && point->address + job->bytes <= info->address + info->bytes) {
        if (!point->writes) {
            check_waited(check, processor, point, job);
        }
        return true;
    }
    const uint32_t pointer = pointer_of(&view, point->writes ? TW_BACK : TW_FRONT);
    tw_notice_arena(check, processor, job->cb);
    if (view.limit - pointer - 1 < view.bytes && point->address + job->bytes > view.limit) {
        history->is_faulty = true;
        TW_ERROR_AT(check, CB_WINDOW, point->access->site, TW_NOWHERE,
                    .message = tw_say(check, "tile %u of CB %u lies past the ring's end, where pages do not wrap",
                                      job->tile, job->cb),
                    .help = "check the tile's index, and make the CB's size a multiple of the pages used at a time",
                    .first = tw_say(check, "%s %u B at offset %u of %u", point->writes ? "packs" : "unpacks",
                                    job->bytes, point->address - (view.limit - view.bytes), view.bytes));
        return false;
    }
    return tw_check_bounds(check, point, job->bytes, 0);
}

static void report_unreserved(tw_check *check, const tw_cb_history *history, uint32_t cb) {
    const tw_cb_suspicion *suspicion = &history->unreserved;
    const tw_processor_kind kind = tw_kind_of(suspicion->site.processor);
    const bool stays_in_compute = kind == TW_PACK && history->ends[TW_FRONT].users[TW_UNPACK].site.stack;
    const bool ever_reserves = history->ends[TW_BACK].users[kind].site.stack;
    const bool is_warning = ever_reserves && !stays_in_compute;
    if (is_warning || check->options.mode == TW_CHECKS_STRICT) {
        TW_REPORT(check, TW_RULE_CB_WINDOW, is_warning ? TW_SEVERITY_WARNING : TW_SEVERITY_NOTE, suspicion->site,
                  suspicion->other,
                  .message = tw_say(check, "pages of CB %u are written and pushed without a reserve", cb),
                  .help = "they happen to be free; call cb_reserve_back() for all the pages that are written",
                  .first = tw_say(check, "pushes %u, with %u reserved", suspicion->count, suspicion->allowed),
                  .second = "writes past the reservation");
    }
}

void tw_conclude_cb_pages(tw_check *check, uint32_t core, uint32_t cb) {
    const tw_cb_history *history = check->cores[core].cbs[cb];
    const tw_cb_suspicion *unwaited = &history->unwaited;
    /* A CB that is never pushed is plain memory. */
    if (unwaited->site.stack && history->ends[TW_BACK].total) {
        TW_ERROR_AT(check, CB_WINDOW, unwaited->site, unwaited->other,
                    .message = tw_say(check, "tile %u of CB %u is unpacked with %s waited for", unwaited->count, cb,
                                      tw_name_count(check, unwaited->allowed, "page")),
                    .help = "call cb_wait_front() for all the pages up to this one, and pop them only afterwards",
                    .second = "the last wait");
    }
    if (history->unreserved.site.stack && !history->is_faulty) {
        report_unreserved(check, history, cb);
    }
}
