#include "check/memory/scalars.h"

#include <string.h>

#include "check/explain/names.h"
#include "check/explain/reporter.h"
#include "check/memory/propagation.h"
#include "check/memory/races.h"
#include "check/memory/streaks.h"
#include "check/order/flags.h"
#include "check/rules/bounds.h"
#include "check/rules/packer_modes.h"

static tw_arguments_info arguments_of(const tw_check *check, uint32_t processor, bool are_common) {
    return are_common ? tw_info_of(check, processor)->common_args : tw_info_of(check, processor)->own_args;
}

/* The source of a missing argument's taint has its index as the address, and 1 as the memory if it is common. */
static tw_tag load_argument(tw_check *check, const tw_scalar_access *scalar) {
    const tw_processor_state *processor = scalar->processor;
    const tw_processor_info *info = tw_info_of(check, processor->id);
    const uint32_t origin = scalar->address_tag.origin;
    const bool is_common = tw_is_arguments_origin(origin) ? origin == TW_COMMON_ARGUMENTS_ORIGIN
                                                          : scalar->address < info->own_args.address ||
                                                                (scalar->address >= info->common_args.address &&
                                                                 info->common_args.address >= info->own_args.address);
    const tw_arguments_info given = arguments_of(check, processor->id, is_common);
    const uint32_t index = (scalar->address - given.address) / 4;
    uint32_t end = 0;
    if (index < given.count || tw_shadow_at(check, processor->core, scalar->address, &end)->writer) {
        const bool may_name_tensor = info->names_tensors_by_argument && tw_check_knows(check, TW_KNOWS_TENSORS);
        return (tw_tag){.origin = may_name_tensor ? tw_origin_of_argument(check, processor->id, scalar->value) : 0};
    }
    const tw_taint_origin source = {.site = tw_call_site_of(check, processor), .memory = is_common, .address = index};
    return (tw_tag){.taint = tw_taint_of_source(check, TW_TAINT_ARGUMENT, source)};
}

void tw_check_use(tw_check *check, const tw_processor_state *processor, uint32_t tagged, const char *use,
                  bool only_keeps_it) {
    const uint32_t taint = tagged & ~TW_TAINT_IN_PART;
    const tw_taint *found = tw_taint_of(check, taint);
    const tw_taint_origin source = found->elements.undefined_from;
    const tw_rule rule = found->kind == TW_TAINT_ARGUMENT ? TW_RULE_ARGUMENT : TW_RULE_UNINITIALISED;
    /* Only its first use, as one value spreads to many. */
    if ((only_keeps_it && rule == TW_RULE_UNINITIALISED) || !tw_is_first_use(check, taint)) {
        return;
    }
    if (source.mask_site.stack) {
        tw_report_masked(check, source, use);
        return;
    }
    const tw_call_site site = tw_call_site_of(check, processor);
    if (rule == TW_RULE_UNINITIALISED) {
        TW_ERROR_AT(check, UNINITIALISED, site, source.site,
                    .message = tw_say(check, "bytes of %s that nothing wrote reach %s",
                                      tw_name_place(check, source.memory, source.address), use),
                    .help = "write them first: a CB starts with what an earlier program left there",
                    .second = "reads them first");
        return;
    }
    TW_ERROR_AT(check, ARGUMENT, site, source.site,
                .message = tw_say(check, "%s argument %u reaches %s, but the core is given only %u",
                                  source.memory ? "common runtime" : "runtime", source.address, use,
                                  arguments_of(check, source.site.processor, source.memory).count),
                .help = "give the core that argument, or return before it is used", .second = "fetches it");
}

/* What a read or a pack delivers is data, even to a loop that tests it, except that a finished read may clear a flag.
 */
static bool is_flag_access(const tw_check *check, const tw_scalar_access *scalar, bool polls) {
    const uint32_t core = scalar->processor->core;
    const bool is_flag = tw_is_flag(check, core, scalar->address);
    if (!polls && !is_flag) {
        return false;
    }
    uint32_t end = 0;
    tw_access *writer = tw_shadow_at(check, core, scalar->address, &end)->writer;
    if (writer && writer->kind == TW_BY_READ) {
        return (is_flag || scalar->value == 0) &&
               tw_completes_before(writer, true, tw_clock_of(check, scalar->processor->id));
    }
    return !writer || writer->kind != TW_BY_PACK;
}

static void load_flag(tw_check *check, const tw_scalar_access *scalar) {
    const tw_processor_state *processor = scalar->processor;
    const tw_flag_wait wait = processor->code->queries->wait_of_load(scalar);
    const tw_call_site newly_acquired = tw_flag_seen(check, processor, wait);
    if (newly_acquired.stack && (scalar->flags & (TW_ACCESS_LOOPS | TW_ACCESS_FENCED)) == TW_ACCESS_LOOPS) {
        const tw_call_site site = tw_call_site_of(check, processor);
        TW_WARNING_AT(
            check, STALE_POLL, site, TW_NOWHERE,
            .message = tw_say(check, "a loop polls %s without invalidating the data cache, so it hangs when that is on",
                              tw_name_place(check, processor->core, wait.address)),
            .help = "call invalidate_l1_cache() in the loop, or use noc_semaphore_wait()");
    }
}

tw_tag tw_follow_load(tw_check *check, const tw_scalar_access *scalar) {
    const tw_processor_state *processor = scalar->processor;
    tw_pause_streaks(check, processor);
    if (tw_range_holds(check->info->cores[processor->core].arguments, scalar->address) ||
        tw_is_arguments_origin(scalar->address_tag.origin)) {
        return load_argument(check, scalar);
    }
    const tw_access_point point = {tw_access_of_instruction(check, processor, TW_BY_LOAD), processor->core,
                                   scalar->address, false};
    if (!point.access || !tw_check_bounds(check, &point, scalar->bytes, scalar->address_tag.origin)) {
        tw_end_streaks(check, processor->core);
        return (tw_tag){0};
    }
    if (scalar->flags & TW_ACCESS_ATOMIC) {
        tw_end_streaks(check, processor->core);
        tw_flag_seen(check, processor, (tw_flag_wait){scalar->address, TW_UNTIL_SEEN, scalar->value});
    } else if (is_flag_access(check, scalar, scalar->flags & TW_ACCESS_POLLS)) {
        tw_end_streaks(check, processor->core);
        if (!processor->code->queries->load_starts_update(scalar)) {
            load_flag(check, scalar);
        }
    } else {
        tw_offer_streak(check, &point, scalar);
        if (tw_record_read(check, &point, scalar->bytes)) {
            return (tw_tag){0};
        }
    }
    tw_find_tainted_ranges(check, &point, scalar->bytes);
    return (tw_tag){.taint = tw_taint_of_ranges(check, scalar->bytes)};
}

static bool holds_value(const tw_check *check, const tw_access_point *point, const tw_scalar_access *scalar) {
    return memcmp(check->chip->l1(check->chip, point->memory, scalar->address, scalar->bytes), &scalar->value,
                  scalar->bytes) == 0;
}

void tw_follow_store(tw_check *check, const tw_scalar_access *scalar) {
    const tw_processor_state *processor = scalar->processor;
    const uint32_t tagged = scalar->value_tag.taint;
    tw_pause_streaks(check, processor);
    if (tagged) {
        tw_check_use(check, processor, tagged, "a store", true);
    }
    tw_access *access = tw_access_of_instruction(check, processor, TW_BY_STORE);
    const tw_access_point point = {access, processor->core, scalar->address, true};
    if (!point.access || !tw_check_bounds(check, &point, scalar->bytes, scalar->address_tag.origin)) {
        tw_end_streaks(check, processor->core);
        return;
    }
    access->is_atomic = scalar->flags & TW_ACCESS_ATOMIC;
    const bool is_being_sent = tw_is_being_sent(check, &point, scalar->bytes);
    const bool is_flag = tw_is_flag(check, processor->core, scalar->address);
    if (tagged || access->is_atomic || is_being_sent || is_flag) {
        tw_end_streaks(check, processor->core);
    } else {
        tw_offer_streak(check, &point, scalar);
    }
    if (access->is_atomic && holds_value(check, &point, scalar)) {
        return; /* as when it fails to take a lock */
    }
    /* A store of what a transfer's source already holds cannot disturb it. The earlier write then stands for it. */
    if (!is_being_sent || !holds_value(check, &point, scalar)) {
        tw_record_write(check, &point, scalar->bytes, (tw_taint_label){(uint16_t)tw_taint_to_store(tagged), 0});
    }
    if (is_flag) {
        uint32_t word = 0;
        memcpy(&word, check->chip->l1(check->chip, processor->core, scalar->address & ~3U, sizeof word), sizeof word);
        memcpy((uint8_t *)&word + scalar->address % 4, &scalar->value, scalar->bytes);
        tw_flag_stored(check, access, scalar->address & ~3U, word);
    }
}

void tw_follow_flag_wait(tw_check *check, const tw_processor_state *processor, const tw_flag_event *event) {
    const tw_flag_wait wait = event->wait;
    const tw_access_point load = {tw_access_of_instruction(check, processor, TW_BY_LOAD), processor->core, wait.address,
                                  false};
    if (load.access && tw_check_bounds(check, &load, sizeof wait.value, event->origin) &&
        !tw_is_semaphore(check, processor->core, wait.address)) {
        tw_find_tainted_ranges(check, &load, sizeof wait.value);
        const uint32_t taint = tw_taint_of_ranges(check, sizeof wait.value);
        if (taint) {
            tw_check_use(check, processor, taint, "a semaphore wait", false);
        }
    }
    tw_flag_seen(check, processor, wait);
}
