#include "check/cb_pages.h"

#include "base/numbers.h"
#include "check/bounds.h"
#include "check/cb_view.h"
#include "check/names.h"
#include "check/races.h"
#include "check/reporter.h"
#include "check/transfers.h"

static uint32_t pointer_of(const tw_cb_view *view, tw_cb_end end) {
    return end == TW_BACK ? view->write_at : view->read_at;
}

/* Whether the kernel has put the pointer somewhere else than its pushes or pops would have. */
static bool is_moved(const tw_check *check, const tw_processor_state *processor, tw_cb_end end, uint32_t cb) {
    const tw_cb_setup *setup = &check->setups[processor->core].cbs[cb];
    const tw_cb_view view = tw_cb_view_of(processor, cb);
    const uint32_t moved = check->cores[processor->core].cbs[cb]->ends[end].users[processor->kind].moved;
    return !view.pages || pointer_of(&view, end) != setup->address + moved % view.pages * view.page_bytes;
}

static void report_in_flight(tw_check *check, const tw_processor_state *processor, uint32_t cb,
                             const tw_contact *transfer) {
    const tw_spot spot = tw_spot_of(check, processor);
    tw_act *act = transfer->act;
    act->is_blamed = true;
    if (transfer->writes) {
        TW_ERROR_AT(check, READ_IN_FLIGHT, spot, act->spot,
                    .message = TW_SAY(check, "CB %u is pushed while a read into it may still be under way", cb),
                    .help = "call noc_async_read_barrier() between the two",
                    .second = tw_name_contact(check, transfer));
    } else {
        TW_ERROR_AT(check, SOURCE_IN_FLIGHT, spot, act->spot,
                    .message = TW_SAY(check, "CB %u is popped while a transfer may still be reading it", cb),
                    .help = act->kind == TW_ACT_READ ? "call noc_async_read_barrier() between the two"
                                                     : "call noc_async_writes_flushed() between the two, or the posted "
                                                       "flush after a posted write",
                    .second = tw_name_contact(check, transfer));
    }
}

static void check_transfer(tw_check *check, const tw_processor_state *processor, uint32_t cb,
                           const tw_contact *contact) {
    const tw_act *act = contact->act;
    const bool concerns =
        act && (contact->writes ? act->kind == TW_ACT_READ : tw_is_transfer(act) && act->kind != TW_ACT_INCREMENT);
    if (concerns && act->spot.processor == processor->id &&
        !tw_precedes(check, contact, tw_clock_of(check, processor->id))) {
        report_in_flight(check, processor, cb, contact);
    }
}

/* The processor's own reads into pages that it pushes, or transfers from pages that it pops. */
static void check_in_flight(tw_check *check, const tw_processor_state *processor, tw_cb_end end, uint32_t cb,
                            uint32_t address, uint32_t limit) {
    for (uint32_t next = 0; address < limit; address = next) {
        const tw_span *span = tw_shadow_at(check, processor->core, address, &next);
        if (end == TW_BACK) {
            check_transfer(check, processor, cb, &(tw_contact){span->writer, processor->core, address, true});
        }
        for (const tw_reader *reader = span->readers; end == TW_FRONT && reader; reader = reader->next) {
            check_transfer(check, processor, cb, &(tw_contact){reader->act, processor->core, address, false});
        }
    }
}

static void check_reserved(tw_check *check, const tw_processor_state *processor, uint32_t cb, uint32_t pages) {
    tw_cb_record *record = check->cores[processor->core].cbs[cb];
    const tw_cb_side *back = &record->ends[TW_BACK];
    const tw_cb_user *user = &back->users[processor->kind];
    const uint32_t reserved = user->held - tw_min(user->held, back->total);
    if (reserved >= pages || record->unreserved.spot.site) {
        return;
    }
    const tw_cb_view view = tw_cb_view_of(processor, cb);
    const uint32_t limit = tw_min(view.write_at + pages * view.page_bytes, TW_L1_BYTES);
    for (uint32_t address = view.write_at + reserved * view.page_bytes, next = 0; address < limit; address = next) {
        const tw_act *writer = tw_shadow_at(check, processor->core, address, &next)->writer;
        if (writer && writer->spot.processor == processor->id) {
            record->unreserved = (tw_cb_doubt){tw_spot_of(check, processor), writer->spot, pages, reserved};
            return;
        }
    }
}

void tw_check_moved_pages(tw_check *check, const tw_processor_state *processor, tw_cb_end end, uint32_t cb,
                          uint32_t pages) {
    const tw_cb_view view = tw_cb_view_of(processor, cb);
    const uint32_t start = pointer_of(&view, end);
    const uint64_t limit = start + (uint64_t)pages * view.page_bytes;
    if (view.limit - start - 1 < view.bytes && limit > view.limit) {
        const tw_spot spot = tw_spot_of(check, processor);
        check->cores[processor->core].cbs[cb]->is_faulty = true;
        TW_ERROR_AT(
            check, CB_WINDOW, spot, TW_NOWHERE,
            .message = TW_SAY(check, "a %s of %s crosses the end of CB %u, with %u of its %u left before the end",
                              end == TW_BACK ? "push" : "pop", tw_name_count(check, pages, "page"), cb,
                              (view.limit - start) / tw_max(view.page_bytes, 1), view.pages),
            .help = "the steps of each lap must add up to the CB's size exactly");
        return;
    }
    if (tw_has_transfers_open(check, processor->id) && limit <= TW_L1_BYTES) {
        check_in_flight(check, processor, end, cb, start, (uint32_t)limit);
    }
    if (end == TW_BACK) {
        check_reserved(check, processor, cb, pages);
    }
}

static void check_waited(tw_check *check, const tw_processor_state *processor, const tw_contact *contact,
                         const tw_job_event *job) {
    tw_cb_record *record = tw_cb_record_of(check, processor->core, job->cb);
    const tw_cb_view view = tw_cb_view_of(processor, job->cb);
    const tw_cb_side *front = &record->ends[TW_FRONT];
    const tw_cb_user *user = &front->users[TW_UNPACK];
    const uint32_t waited = user->held - tw_min(user->held, front->total);
    const uint64_t reach = (uint64_t)(contact->address - view.read_at) + job->bytes;
    if (reach <= (uint64_t)waited * view.page_bytes || record->unwaited.spot.site || record->is_faulty ||
        is_moved(check, processor, TW_FRONT, job->cb)) {
        return;
    }
    /* A shard that was there before the launch needs no wait. */
    uint32_t end = 0;
    if (tw_shadow_at(check, processor->core, contact->address, &end)->writer ||
        !tw_tensor_at(check->tensors, TW_L1, contact->address)) {
        record->unwaited = (tw_cb_doubt){contact->act->spot, user->spot, job->tile, waited};
    }
}

bool tw_check_tile_place(tw_check *check, const tw_processor_state *processor, const tw_contact *contact,
                         const tw_job_event *job) {
    const tw_cb_view view = tw_cb_view_of(processor, job->cb);
    const tw_cb_setup *setup = &check->setups[processor->core].cbs[job->cb];
    if (contact->address >= setup->address && contact->address + job->bytes <= setup->address + setup->bytes) {
        if (!contact->writes) {
            check_waited(check, processor, contact, job);
        }
        return true;
    }
    const uint32_t pointer = pointer_of(&view, contact->writes ? TW_BACK : TW_FRONT);
    tw_notice_arena(check, processor, job->cb);
    if (view.limit - pointer - 1 < view.bytes && contact->address + job->bytes > view.limit) {
        tw_cb_record_of(check, processor->core, job->cb)->is_faulty = true;
        TW_ERROR_AT(check, CB_WINDOW, contact->act->spot, TW_NOWHERE,
                    .message = TW_SAY(check, "tile %u of CB %u lies past the ring's end, where pages do not wrap",
                                      job->tile, job->cb),
                    .help = "check the tile's index, and make the CB's size a multiple of the pages used at a time",
                    .first = TW_SAY(check, "%s %u B at offset %u of %u", contact->writes ? "packs" : "unpacks",
                                    job->bytes, contact->address - (view.limit - view.bytes), view.bytes));
        return false;
    }
    return tw_check_bounds(check, contact, job->bytes, 0);
}

static void report_unreserved(tw_check *check, const tw_cb_record *record, uint32_t cb) {
    const tw_cb_doubt *doubt = &record->unreserved;
    const tw_processor_kind kind = tw_kind_of(doubt->spot.processor);
    const bool stays_in_compute = kind == TW_PACK && record->ends[TW_FRONT].users[TW_UNPACK].spot.site;
    const bool ever_reserves = record->ends[TW_BACK].users[kind].spot.site;
    const bool is_warning = ever_reserves && !stays_in_compute;
    if (is_warning || check->options.mode == TW_CHECKS_STRICT) {
        TW_REPORT(check, TW_RULE_CB_WINDOW, is_warning ? TW_SEVERITY_WARNING : TW_SEVERITY_NOTE, doubt->spot,
                  doubt->other, .message = TW_SAY(check, "pages of CB %u are written and pushed without a reserve", cb),
                  .help = "they happen to be free; call cb_reserve_back() for all the pages that are written",
                  .first = TW_SAY(check, "pushes %u, with %u reserved", doubt->count, doubt->allowed),
                  .second = "writes past the reservation");
    }
}

void tw_conclude_cb_pages(tw_check *check, uint32_t core, uint32_t cb) {
    const tw_cb_record *record = check->cores[core].cbs[cb];
    const tw_cb_doubt *unwaited = &record->unwaited;
    /* A CB that is never pushed is plain memory. */
    if (unwaited->spot.site && record->ends[TW_BACK].total) {
        TW_ERROR_AT(check, CB_WINDOW, unwaited->spot, unwaited->other,
                    .message = TW_SAY(check, "tile %u of CB %u is unpacked with %s waited for", unwaited->count, cb,
                                      tw_name_count(check, unwaited->allowed, "page")),
                    .help = "call cb_wait_front() for all the pages up to this one, and pop them only afterwards",
                    .second = "the last wait");
    }
    if (record->unreserved.spot.site && !record->is_faulty) {
        report_unreserved(check, record, cb);
    }
}
