#include "check/races.h"

#include "check/flags.h"
#include "check/names.h"
#include "check/reporter.h"
#include "check/stand_ins.h"

const char *tw_name_contact(tw_check *check, const tw_contact *contact) {
    static const char *const verbs[] = {"loads from", "stores to", "unpacks",
                                        "packs into", [TW_ACT_INCREMENT] = "increments"};
    const tw_act *act = contact->act;
    const uint32_t issuer = act->spot.processor;
    const char *here = tw_name_place_from(check, issuer, contact->memory, contact->address);
    if (verbs[act->kind]) {
        return TW_SAY(check, "%s %s", verbs[act->kind], here);
    }
    const bool is_read = act->kind == TW_ACT_READ;
    if (!is_read && !act->local_address) {
        return TW_SAY(check, "writes a word to %s", here);
    }
    const char *there = is_read == contact->writes ? tw_name_place_from(check, issuer, act->remote, act->remote_address)
                                                   : tw_name_place(check, tw_core_of(issuer), act->local_address);
    const char *verb = is_read ? "reads" : tw_is_multicast(act) ? "multicasts" : "writes";
    return TW_SAY(check, "%s %u B from %s into %s", verb, act->bytes, contact->writes ? there : here,
                  contact->writes ? here : there);
}

static bool is_pack_against_read(const tw_contact *a, const tw_contact *b) {
    return a->act->kind == TW_ACT_PACK && !b->writes;
}

static tw_rule rule_for(const tw_check *check, const tw_contact *earlier, const tw_contact *later, bool was_issued) {
    if (was_issued && earlier->act->kind == TW_ACT_READ && earlier->writes) {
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

static const char *race_message(tw_check *check, tw_rule rule, const tw_contact *earlier, const tw_contact *later,
                                bool was_issued) {
    const char *place = tw_name_place(check, later->memory, later->address);
    const char *used = later->writes ? "written" : "read";
    if (rule == TW_RULE_READ_IN_FLIGHT) {
        return TW_SAY(check, "%s is %s while a read into it may still be under way", place,
                      later->writes ? "written" : "used");
    }
    if (rule == TW_RULE_SOURCE_IN_FLIGHT) {
        return TW_SAY(check, "%s is changed while a transfer may still be reading it", place);
    }
    if (rule == TW_RULE_SEMAPHORE_RACE) {
        return TW_SAY(check, "%s is set with no order to another update, so one of them can be lost", place);
    }
    if (was_issued) {
        return TW_SAY(check, "%s is %s while a write to it may not have landed", place, used);
    }
    return TW_SAY(check, "%s is written and %s with nothing to order the two", place,
                  earlier->writes && later->writes ? "written again" : "read");
}

static const char *race_help(tw_rule rule, const tw_contact *earlier, bool was_issued) {
    if (was_issued && earlier->act->kind == TW_ACT_READ) {
        return "call noc_async_read_barrier() between the two";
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

static void report_race(tw_check *check, const tw_contact *earlier, const tw_contact *later, const tw_clock *clock) {
    tw_act *first = earlier->act;
    if (first->is_blamed || later->act->is_blamed) {
        return;
    }
    const bool was_issued = tw_is_transfer(first) && tw_knows(clock, first->spot.processor, first->time);
    const tw_rule rule = rule_for(check, earlier, later, was_issued);
    first->is_blamed = was_issued;
    TW_REPORT(check, rule, TW_SEVERITY_ERROR, later->act->spot, first->spot,
              .message = race_message(check, rule, earlier, later, was_issued),
              .help = race_help(rule, earlier, was_issued), .first = tw_name_contact(check, later),
              .second = tw_name_contact(check, earlier));
}

static void note_increment_behind_write(tw_check *check, const tw_contact *data, uint32_t increment_site) {
    const tw_spot increment = {increment_site, data->act->spot.processor};
    TW_NOTE_AT(check, DATA_RACE, increment, data->act->spot,
               .message = TW_SAY(check, "only an increment that follows it shows that the write to %s has landed",
                                 tw_name_place(check, data->memory, data->address)),
               .help =
                   "the two arrive in order, but the hardware does not promise to commit them in order; call "
                   "noc_async_write_barrier() between them, or signal with a write",
               .second = tw_name_contact(check, data));
}

static bool follows_on_route(const tw_contact *earlier, const tw_contact *later) {
    const bool is_remote_end = later->writes != (later->act->kind == TW_ACT_READ);
    return earlier->writes && earlier->act->kind >= TW_ACT_WRITE && is_remote_end &&
           earlier->act->channel == later->act->channel;
}

static bool fetches_counter(const tw_contact *read, const tw_contact *increment) {
    return tw_may_fetch_flag(read->act) && !read->writes && increment->act->kind == TW_ACT_INCREMENT;
}

static void check_closely(tw_check *check, const tw_contact *earlier, const tw_contact *later, const tw_clock *clock) {
    if (earlier->act == later->act || follows_on_route(earlier, later) || fetches_counter(earlier, later) ||
        fetches_counter(later, earlier)) {
        return;
    }
    if (!tw_is_over(earlier->act, earlier->writes, clock)) {
        const tw_sighting *sighting = tw_find_sighting(check, earlier, clock);
        if (!sighting) {
            if (!tw_shares_unit_with_seen_flag(check, earlier, later)) {
                report_race(check, earlier, later, clock);
            }
            return;
        }
        if (sighting->increment_site && earlier->writes && earlier->act->kind == TW_ACT_WRITE &&
            check->options.mode == TW_CHECKS_STRICT) {
            note_increment_behind_write(check, earlier, sighting->increment_site);
        }
    }
    tw_log_reliance(check, earlier, later, clock);
}

static inline void check_against(tw_check *check, tw_act *act, bool writes, const tw_contact *access, uint32_t address,
                                 const tw_clock *clock) {
    const bool is_neighbour = act->spot.processor - clock->first < TW_PROCESSORS_PER_CORE;
    if (!is_neighbour || !tw_is_over(act, writes, clock)) {
        check_closely(check, &(tw_contact){act, access->memory, address, writes},
                      &(tw_contact){access->act, access->memory, address, access->writes}, clock);
    }
}

static inline void check_span(tw_check *check, const tw_bucket *bucket, const tw_span *span, const tw_contact *access,
                              const tw_clock *clock, bool against_reads) {
    const bool against_increments = access->act->kind != TW_ACT_INCREMENT;
    const uint32_t address = tw_span_address(bucket, span);
    if (span->writer) {
        check_against(check, span->writer, true, access, address, clock);
    }
    for (const tw_reader *reader = span->readers;
         reader && ((against_reads && reader->any_read) || (against_increments && reader->any_increment));
         reader = reader->next) {
        const bool increments = reader->act->kind == TW_ACT_INCREMENT;
        if (increments ? against_increments : against_reads) {
            check_against(check, reader->act, increments, access, address, clock);
        }
    }
}

bool tw_record_read(tw_check *check, const tw_contact *contact, uint32_t bytes) {
    const tw_clock *clock = tw_clock_of(check, contact->act->spot.processor);
    bool is_clean = true;
    for (uint32_t done = 0; done < bytes;) {
        const tw_stretch stretch = tw_shadow_cut(check, contact->memory, contact->address + done, bytes - done);
        const tw_span *spans = tw_stretch_spans(&stretch);
        for (uint32_t i = 0; i < stretch.count; i++) {
            check_span(check, stretch.bucket, &spans[i], contact, clock, contact->writes);
            is_clean &= spans[i].writer && !spans[i].paint.stain;
        }
        tw_stretch_read(check, &stretch, contact->act, clock);
        done += stretch.bytes;
    }
    return is_clean;
}

void tw_record_write(tw_check *check, const tw_contact *contact, uint32_t bytes, tw_paint paint) {
    const tw_clock *clock = tw_clock_of(check, contact->act->spot.processor);
    for (uint32_t done = 0; done < bytes;) {
        const tw_stretch stretch = tw_shadow_cut(check, contact->memory, contact->address + done, bytes - done);
        for (uint32_t i = 0; i < stretch.count; i++) {
            check_span(check, stretch.bucket, &tw_stretch_spans(&stretch)[i], contact, clock, true);
        }
        tw_stretch_write(check, &stretch, contact->act, paint);
        done += stretch.bytes;
    }
}

bool tw_is_being_sent(const tw_check *check, const tw_contact *store, uint32_t bytes) {
    const tw_clock *clock = tw_clock_of(check, store->act->spot.processor);
    uint32_t end = 0;
    const tw_span *span = tw_shadow_at(check, store->memory, store->address, &end);
    const tw_reader *reader = span->readers;
    return reader && !reader->any_increment && reader->act->kind == TW_ACT_WRITE && end >= store->address + bytes &&
           (span->writer || tw_is_semaphore(store->address)) &&
           tw_knows(clock, reader->act->spot.processor, reader->act->time) && !tw_is_over(reader->act, false, clock);
}
