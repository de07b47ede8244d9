#include "check/memory/races.h"

#include "check/explain/names.h"
#include "check/explain/reporter.h"
#include "check/order/counter_races.h"
#include "check/order/flags.h"

const char *tw_name_access(tw_check *check, const tw_access_point *point) {
    static const char *const verbs[] = {"loads from", "stores to", "unpacks",
                                        "packs into", [TW_BY_INCREMENT] = "increments"};
    const tw_access *access = point->access;
    const uint32_t issuer = access->site.processor;
    const char *here = tw_name_place_from(check, issuer, point->memory, point->address);
    if (verbs[access->kind]) {
        return tw_say(check, "%s %s", verbs[access->kind], here);
    }
    const bool is_read = access->kind == TW_BY_READ;
    if (!is_read && !access->local_address) {
        return tw_say(check, "writes a word to %s", here);
    }
    const char *there = is_read == point->writes
                            ? tw_name_place_from(check, issuer, access->remote, access->remote_address)
                            : tw_name_place(check, tw_core_of(issuer), access->local_address);
    const char *verb = is_read ? "reads" : tw_is_multicast(access) ? "multicasts" : "writes";
    return tw_say(check, "%s %u B from %s into %s", verb, access->bytes, point->writes ? there : here,
                  point->writes ? here : there);
}

static bool is_pack_against_read(const tw_access_point *a, const tw_access_point *b) {
    return a->access->kind == TW_BY_PACK && !b->writes;
}

static tw_rule rule_for(const tw_check *check, const tw_access_point *earlier, const tw_access_point *later,
                        bool was_issued) {
    if (was_issued && earlier->access->kind == TW_BY_READ && earlier->writes) {
        return TW_RULE_READ_IN_FLIGHT;
    }
    if (was_issued && !earlier->writes) {
        return TW_RULE_SOURCE_IN_FLIGHT;
    }
    if (earlier->writes && later->writes && tw_is_flag(check, later->memory, later->address)) {
        return TW_RULE_SEMAPHORE_RACE;
    }
    const bool packs = is_pack_against_read(earlier, later) || is_pack_against_read(later, earlier);
    return packs ? TW_RULE_CB_WINDOW : TW_RULE_DATA_RACE;
}

static const char *race_message(tw_check *check, tw_rule rule, const tw_access_point *earlier,
                                const tw_access_point *later, bool was_issued) {
    const char *place = tw_name_place(check, later->memory, later->address);
    const char *used = later->writes ? "written" : "read";
    if (rule == TW_RULE_READ_IN_FLIGHT) {
        return tw_say(check, "%s is %s while a read into it may still be under way", place,
                      later->writes ? "written" : "used");
    }
    if (rule == TW_RULE_SOURCE_IN_FLIGHT) {
        return tw_say(check, "%s is changed while a transfer may still be reading it", place);
    }
    if (rule == TW_RULE_SEMAPHORE_RACE) {
        return tw_say(check, "%s is set with no order to another update, so one of them can be lost", place);
    }
    if (was_issued) {
        return tw_say(check, "%s is %s while a write to it may not have landed", place, used);
    }
    return tw_say(check, "%s is written and %s with nothing to order the two", place,
                  earlier->writes && later->writes ? "written again" : "read");
}

static const char *race_help(tw_rule rule, const tw_access_point *earlier, bool was_issued) {
    if (was_issued && earlier->access->kind == TW_BY_READ) {
        return "call noc_async_read_barrier() between the two";
    }
    if (was_issued && earlier->access->kind == TW_BY_INCREMENT) {
        return "call noc_async_atomic_barrier() between the two";
    }
    if (rule == TW_RULE_SOURCE_IN_FLIGHT) {
        return "call noc_async_writes_flushed() between the two, or the posted flush after a posted write";
    }
    if (rule == TW_RULE_SEMAPHORE_RACE) {
        return "set it before the others are released to update it, or only ever count up";
    }
    if (was_issued) {
        return "call noc_async_write_barrier() before the signal, or send the signal on the data's own route";
    }
    if (rule == TW_RULE_CB_WINDOW) {
        return "call cb_reserve_back() before packing a page, and cb_wait_front() before reading it";
    }
    return "order them by a CB's push and wait, its pop and reserve, or a semaphore";
}

static void report_race(tw_check *check, const tw_access_point *earlier, const tw_access_point *later,
                        const tw_vector_clock *clock) {
    tw_access *first = earlier->access;
    if (first->is_blamed || later->access->is_blamed) {
        return;
    }
    const bool was_issued = tw_is_transfer(first) && tw_happens_before(first->site.processor, first->time, clock);
    const tw_rule rule = rule_for(check, earlier, later, was_issued);
    first->is_blamed = was_issued;
    TW_REPORT(check, rule, TW_SEVERITY_ERROR, later->access->site, first->site,
              .message = race_message(check, rule, earlier, later, was_issued),
              .help = race_help(rule, earlier, was_issued), .first = tw_name_access(check, later),
              .second = tw_name_access(check, earlier));
}

static void note_increment_behind_write(tw_check *check, const tw_access_point *data, uint32_t increment_stack) {
    const tw_call_site increment = {increment_stack, data->access->site.processor};
    TW_NOTE_AT(check, DATA_RACE, increment, data->access->site,
               .message = tw_say(check, "only an increment that follows it shows that the write to %s has landed",
                                 tw_name_place(check, data->memory, data->address)),
               .help =
                   "the two arrive in order, but the hardware does not promise to commit them in order; call "
                   "noc_async_write_barrier() between them, or signal with a write",
               .second = tw_name_access(check, data));
}

/* An increment orders nothing behind it. */
static bool follows_on_route(const tw_access_point *earlier, const tw_access_point *later) {
    const bool is_remote_end = later->writes != (later->access->kind == TW_BY_READ);
    return earlier->writes && earlier->access->kind == TW_BY_WRITE && is_remote_end &&
           earlier->access->channel == later->access->channel;
}

static bool fetches_counter(const tw_access_point *read, const tw_access_point *increment) {
    return tw_may_fetch_flag(read->access) && !read->writes && increment->access->kind == TW_BY_INCREMENT;
}

/* Neither of two atomic updates can be lost, whatever their order. */
static bool is_atomic(const tw_access *access) { return access->is_atomic || access->kind == TW_BY_INCREMENT; }

static void check_closely(tw_check *check, const tw_access_point *earlier, const tw_access_point *later,
                          const tw_vector_clock *clock) {
    if (earlier->access == later->access || follows_on_route(earlier, later) || fetches_counter(earlier, later) ||
        fetches_counter(later, earlier) || (is_atomic(earlier->access) && is_atomic(later->access))) {
        return;
    }
    if (!tw_completes_before(earlier->access, earlier->writes, clock)) {
        const tw_observation *observation = tw_find_observation(check, earlier, clock);
        if (!observation) {
            if (!tw_shares_unit_with_seen_flag(check, earlier, later)) {
                report_race(check, earlier, later, clock);
            }
            return;
        }
        if (observation->increment_stack && earlier->writes && earlier->access->kind == TW_BY_WRITE &&
            check->options.mode == TW_CHECKS_STRICT) {
            note_increment_behind_write(check, earlier, observation->increment_stack);
        }
    }
    tw_log_dependence(check, earlier, later, clock);
}

static inline void check_against(tw_check *check, tw_access *access, bool writes, const tw_access_point *current,
                                 uint32_t address, const tw_vector_clock *clock) {
    if (!tw_completes_on_core_before(access, writes, clock)) {
        check_closely(check, &(tw_access_point){access, current->memory, address, writes},
                      &(tw_access_point){current->access, current->memory, address, current->writes}, clock);
    }
}

static inline void check_span(tw_check *check, const tw_bucket *bucket, const tw_span *span,
                              const tw_access_point *current, const tw_vector_clock *clock, bool against_reads) {
    const bool against_increments = current->access->kind != TW_BY_INCREMENT;
    const uint32_t address = tw_span_address(bucket, span);
    if (span->writer) {
        check_against(check, span->writer, true, current, address, clock);
    }
    for (const tw_reader *reader = span->readers;
         reader && ((against_reads && reader->any_read) || (against_increments && reader->any_increment));
         reader = reader->next) {
        __builtin_prefetch(reader->next);
        __builtin_prefetch(&reader->access->clock); /* for when it is dropped */
        const bool increments = reader->access->kind == TW_BY_INCREMENT;
        if (increments ? against_increments : against_reads) {
            check_against(check, reader->access, increments, current, address, clock);
        }
    }
}

bool tw_record_read(tw_check *check, const tw_access_point *point, uint32_t bytes) {
    const tw_vector_clock *clock = tw_clock_of(check, point->access->site.processor);
    bool is_clean = true;
    for (uint32_t done = 0; done < bytes;) {
        const tw_span_run run = tw_shadow_cut(check, point->memory, point->address + done, bytes - done);
        if (!run.bucket) {
            return true;
        }
        const tw_span *spans = tw_spans_of(&run);
        for (uint32_t i = 0; i < run.count; i++) {
            check_span(check, run.bucket, &spans[i], point, clock, point->writes);
            is_clean &= spans[i].writer && !spans[i].label.taint;
        }
        tw_spans_read(check, &run, point->access, clock);
        done += run.bytes;
    }
    return is_clean;
}

void tw_record_write(tw_check *check, const tw_access_point *point, uint32_t bytes, tw_taint_label label) {
    const tw_vector_clock *clock = tw_clock_of(check, point->access->site.processor);
    for (uint32_t done = 0; done < bytes;) {
        const tw_span_run run = tw_shadow_cut(check, point->memory, point->address + done, bytes - done);
        if (!run.bucket) {
            return;
        }
        for (uint32_t i = 0; i < run.count; i++) {
            check_span(check, run.bucket, &tw_spans_of(&run)[i], point, clock, true);
        }
        tw_spans_write(check, &run, point->access, label);
        done += run.bytes;
    }
}

bool tw_is_being_sent(const tw_check *check, const tw_access_point *store, uint32_t bytes) {
    const tw_vector_clock *clock = tw_clock_of(check, store->access->site.processor);
    uint32_t end = 0;
    const tw_span *span = tw_shadow_at(check, store->memory, store->address, &end);
    const tw_reader *reader = span->readers;
    return reader && !reader->any_increment && reader->access->kind == TW_BY_WRITE && end >= store->address + bytes &&
           (span->writer || tw_is_semaphore(check, store->memory, store->address)) &&
           tw_happens_before(reader->access->site.processor, reader->access->time, clock) &&
           !tw_completes_before(reader->access, false, clock);
}
