#include "check/scalars.h"

#include <string.h>

#include "check/bounds.h"
#include "check/cbs.h"
#include "check/contents.h"
#include "check/flags.h"
#include "check/names.h"
#include "check/polls.h"
#include "check/races.h"
#include "check/reporter.h"

static bool is_argument(uint32_t address) { return address >= TW_ARGUMENTS_BASE && address < TW_ARGUMENTS_END; }

typedef struct {
    uint32_t index, given;
    bool is_common;
} argument;

static argument argument_at(const tw_check *check, uint32_t processor, uint32_t address) {
    const uint32_t word = (address - TW_ARGUMENT_SLOT(tw_kind_of(processor))) / 4;
    if (word >= TW_MAX_ARGUMENTS) {
        return (argument){word - TW_MAX_ARGUMENTS, tw_kernel_of(check, processor)->common_args.count, true};
    }
    return (argument){word, check->setups[tw_core_of(processor)].args[tw_kernel_kind_of(processor)].count, false};
}

static tw_tag load_argument(tw_check *check, const tw_access *access) {
    const tw_processor_state *processor = access->processor;
    const argument wanted = argument_at(check, processor->id, access->address);
    uint32_t end = 0;
    if (wanted.index < wanted.given || tw_shadow_at(check, processor->core, access->address, &end)->writer) {
        return (tw_tag){0};
    }
    const tw_source source = {tw_spot_of(check, processor), processor->core, access->address};
    return (tw_tag){.taint = tw_stain_of_source(check, TW_STAIN_ARGUMENT, source)};
}

void tw_check_use(tw_check *check, const tw_processor_state *processor, uint32_t taint, const char *use,
                  bool only_keeps_it) {
    const uint32_t stain = taint & ~TW_TAINT_IN_PART;
    const tw_stain *found = tw_stain_of(check, stain);
    const tw_source source = found->marks.undefined_from;
    const tw_rule rule = found->kind == TW_STAIN_ARGUMENT ? TW_RULE_ARGUMENT : TW_RULE_UNINITIALISED;
    /* Only its first use, as one value spreads to many. */
    if ((only_keeps_it && rule == TW_RULE_UNINITIALISED) || !tw_is_first_use(check, stain)) {
        return;
    }
    const tw_spot spot = tw_spot_of(check, processor);
    if (rule == TW_RULE_UNINITIALISED) {
        TW_ERROR_AT(check, UNINITIALISED, spot, source.spot,
                    .message = TW_SAY(check, "bytes of %s that nothing wrote reach %s",
                                      tw_name_place(check, source.memory, source.address), use),
                    .help = "write them first: a CB starts with what an earlier program left there",
                    .second = "reads them first");
        return;
    }
    const argument missing = argument_at(check, source.spot.processor, source.address);
    TW_ERROR_AT(check, ARGUMENT, spot, source.spot,
                .message = TW_SAY(check, "%s argument %u reaches %s, but the core is given only %u",
                                  missing.is_common ? "common runtime" : "runtime", missing.index, use, missing.given),
                .help = "give the core that argument, or return before it is used", .second = "fetches it");
}

/* What a read or a pack delivers is data, even to a loop that tests it, except that a finished read may clear a flag.
 */
static bool is_flag_access(const tw_check *check, const tw_access *access, bool polls) {
    const uint32_t core = access->processor->core;
    const bool is_flag = tw_is_flag(check, core, access->address);
    if (!polls && !is_flag) {
        return false;
    }
    uint32_t end = 0;
    tw_act *writer = tw_shadow_at(check, core, access->address, &end)->writer;
    if (writer && writer->kind == TW_ACT_READ) {
        return (is_flag || access->value == 0) && tw_is_over(writer, true, tw_clock_of(check, access->processor->id));
    }
    return !writer || writer->kind != TW_ACT_PACK;
}

static void load_flag(tw_check *check, const tw_access *access) {
    const tw_processor_state *processor = access->processor;
    const tw_flag_wait wait = tw_wait_of_load(access);
    const tw_spot news = tw_flag_seen(check, processor, wait);
    if (news.site && (access->flags & (TW_ACCESS_LOOPS | TW_ACCESS_FENCED)) == TW_ACCESS_LOOPS) {
        const tw_spot spot = tw_spot_of(check, processor);
        TW_WARNING_AT(
            check, STALE_POLL, spot, TW_NOWHERE,
            .message = TW_SAY(check, "a loop polls %s without invalidating the data cache, so it hangs when that is on",
                              tw_name_place(check, processor->core, wait.address)),
            .help = "call invalidate_l1_cache() in the loop, or use noc_semaphore_wait()");
    }
}

tw_tag tw_follow_load(tw_check *check, const tw_access *access) {
    const tw_processor_state *processor = access->processor;
    if (is_argument(access->address)) {
        return load_argument(check, access);
    }
    if (access->address >= TW_L1_BYTES) {
        tw_cb_counter_loaded(check, access);
        return (tw_tag){0};
    }
    const tw_contact contact = {tw_act_of_access(check, processor, TW_ACT_LOAD), processor->core, access->address,
                                false};
    if (!tw_check_bounds(check, &contact, access->bytes, access->address_tag.origin)) {
        return (tw_tag){0};
    }
    if (is_flag_access(check, access, access->flags & TW_ACCESS_POLLS)) {
        if (!tw_load_starts_update(access)) {
            load_flag(check, access);
        }
    } else if (tw_record_read(check, &contact, access->bytes)) {
        return (tw_tag){0};
    }
    tw_find_pieces(check, &contact, access->bytes);
    return (tw_tag){.taint = tw_stain_of_pieces(check, access->bytes)};
}

/* A store of what a transfer's source already holds cannot disturb it. The earlier write then stands for this one. */
static bool keeps_source(const tw_check *check, const tw_contact *contact, const tw_access *access) {
    if (!tw_is_being_sent(check, contact, access->bytes)) {
        return false;
    }
    tw_chip_settle(check->chip, contact->memory);
    return memcmp(tw_chip_l1(check->chip, contact->memory) + access->address, &access->value, access->bytes) == 0;
}

void tw_follow_store(tw_check *check, const tw_access *access) {
    const tw_processor_state *processor = access->processor;
    const uint32_t taint = access->value_tag.taint;
    if (taint) {
        tw_check_use(check, processor, taint, "a store", true);
    }
    if (access->address >= TW_L1_BYTES) {
        tw_cb_counter_stored(check, access);
        return;
    }
    tw_act *act = tw_act_of_access(check, processor, TW_ACT_STORE);
    const tw_contact contact = {act, processor->core, access->address, true};
    if (!tw_check_bounds(check, &contact, access->bytes, access->address_tag.origin)) {
        return;
    }
    if (!keeps_source(check, &contact, access)) {
        tw_record_write(check, &contact, access->bytes, (tw_paint){(uint16_t)tw_stain_to_store(taint), 0});
    }
    if (tw_is_flag(check, processor->core, access->address)) {
        uint32_t word = 0;
        memcpy(&word, tw_chip_l1(check->chip, processor->core) + (access->address & ~3U), sizeof word);
        memcpy((uint8_t *)&word + access->address % 4, &access->value, access->bytes);
        tw_flag_stored(check, act, access->address & ~3U, word);
    }
}

void tw_follow_semaphore_wait(tw_check *check, const tw_processor_state *processor, const tw_call_event *call) {
    const tw_flag_wait wait = {call->args[0], call->args[2] ? TW_UNTIL_AT_LEAST : TW_UNTIL_EQUAL, call->args[1]};
    const tw_contact load = {tw_act_of_access(check, processor, TW_ACT_LOAD), processor->core, wait.address, false};
    if (tw_check_bounds(check, &load, sizeof wait.value, call->tags[0].origin) && !tw_is_semaphore(wait.address)) {
        tw_find_pieces(check, &load, sizeof wait.value);
        const uint32_t stain = tw_stain_of_pieces(check, sizeof wait.value);
        if (stain) {
            tw_check_use(check, processor, stain, "a semaphore wait", false);
        }
    }
    tw_flag_seen(check, processor, wait);
}
