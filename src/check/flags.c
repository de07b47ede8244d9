#include "check/flags.h"

#include <string.h>

#include "base/numbers.h"
#include "check/names.h"
#include "check/polls.h"
#include "check/races.h"
#include "check/reporter.h"
#include "check/stand_ins.h"

enum { UNIT_BYTES = 16, LONG_HISTORY = 256 };

typedef struct {
    tw_spot spot;
    uint32_t time, value;
} equality_wait;

typedef struct {
    uint32_t address;
    uint32_t first_value; /* before the updates that are kept */
    TW_ARRAY(tw_update) updates;
    uint32_t rising_from;                   /* no update after this many has lowered the value */
    uint32_t known[TW_PROCESSORS_PER_CORE]; /* how many updates each processor has learnt */
    uint32_t era;                           /* tells the updates since the last set from all others of the core */
    equality_wait equality;
} flag;

typedef struct tw_core_flags {
    TW_ARRAY(flag) all; /* by address */
    uint32_t eras;
} core_flags;

static uint32_t word_at(const tw_check *check, uint32_t core, uint32_t address) {
    uint32_t word = 0;
    memcpy(&word, tw_chip_l1(check->chip, core) + address, sizeof word);
    return word;
}

static uint32_t count_below(const core_flags *flags, uint32_t address) {
    uint32_t low = 0;
    for (uint32_t high = flags->all.count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (flags->all.items[middle].address < address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static flag *find_flag(const tw_check *check, uint32_t core, uint32_t address) {
    const core_flags *flags = check->cores[core].flags;
    if (!flags || address > flags->all.items[flags->all.count - 1].address) {
        return NULL;
    }
    flag *found = &flags->all.items[count_below(flags, address)];
    return found->address == address ? found : NULL;
}

bool tw_is_flag(const tw_check *check, uint32_t memory, uint32_t address) {
    return tw_buffer_of(memory) == TW_L1 && (tw_is_semaphore(address) || find_flag(check, memory, address & ~3U));
}

static uint32_t value_after(const flag *word, uint32_t updates) {
    return updates ? word->updates.items[updates - 1].value : word->first_value;
}

static void forget_updates(tw_check *check, flag *word, uint32_t count) {
    word->first_value = value_after(word, count);
    for (uint32_t i = 0; i < count; i++) {
        tw_clock_drop(&check->order->clocks, &word->updates.items[i].clock);
        tw_act_drop(check, word->updates.items[i].act);
    }
    word->updates.count -= count;
    memmove(word->updates.items, word->updates.items + count, word->updates.count * sizeof(tw_update));
    word->rising_from -= tw_min(word->rising_from, count);
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE; kind++) {
        word->known[kind] -= tw_min(word->known[kind], count);
    }
}

static void report_passing(tw_check *check, const flag *word, equality_wait wait, const tw_update *update) {
    const tw_contact contact = {update->act, tw_core_of(wait.spot.processor), word->address, true};
    TW_ERROR_AT(check, SEMAPHORE_RACE, wait.spot, update->act->spot,
                .message = TW_SAY(check, "%s can pass the value %u unseen, and the wait for it would never end",
                                  tw_name_place(check, contact.memory, word->address), wait.value),
                .help = "use noc_semaphore_wait_min(), or hold back the next update until the wait is over",
                .first = TW_SAY(check, "waits for exactly %u", wait.value),
                .second = TW_SAY(check, "%s, with no order to that wait", tw_name_contact(check, &contact)));
}

static void add_update(tw_check *check, uint32_t core, flag *word, tw_update update) {
    const equality_wait wait = word->equality;
    if (wait.time && !update.act->is_blamed && !tw_knows(&update.clock, wait.spot.processor, wait.time)) {
        report_passing(check, word, wait, &update);
    }
    if (update.is_set) {
        word->era = ++check->cores[core].flags->eras;
        if (word->updates.count >= 2 * LONG_HISTORY) {
            forget_updates(check, word, LONG_HISTORY);
        }
    }
    if (update.value < value_after(word, word->updates.count)) {
        word->rising_from = word->updates.count + 1;
    }
    update.clock = tw_clock_copy(&update.clock);
    tw_act_hold(update.act);
    *TW_APPEND(&check->store, &word->updates) = update;
    tw_log_update(check, core, word->era, &update);
}

/* A set that changes nothing ends no wait. */
static void add_set(tw_check *check, uint32_t core, flag *word, tw_update update) {
    if (update.value != value_after(word, word->updates.count)) {
        update.is_set = true;
        add_update(check, core, word, update);
    }
}

static bool fits_one_unit(const tw_act *transfer) {
    return transfer->remote_address % UNIT_BYTES + transfer->bytes <= UNIT_BYTES;
}

/* A word turns out to be a flag after it was written. A write that is still on its way stands in for the one that it
 * will replace, which the shadow has lost and which it must follow. */
static void recall_writer(tw_check *check, uint32_t core, flag *word) {
    uint32_t end = 0;
    tw_act *writer = tw_shadow_at(check, core, word->address, &end)->writer;
    if (!writer || tw_now(&writer->clock) == 0) {
        return;
    }
    tw_update update = {.clock = writer->clock, .act = writer, .value = word->first_value, .is_set = true};
    if (tw_is_transfer(writer)) {
        update.all_landed = fits_one_unit(writer) && tw_route_of(check, writer->channel, core)->landed >= writer->time;
    } else {
        tw_tick(tw_clock_of(check, writer->spot.processor));
    }
    add_update(check, core, word, update);
    word->rising_from = 1;
}

/* `value` is what the word holds before any update that the caller is about to add. */
static flag *flag_at(tw_check *check, uint32_t core, uint32_t address, uint32_t value) {
    flag *word = find_flag(check, core, address);
    if (word) {
        return word;
    }
    core_flags *flags = check->cores[core].flags ? check->cores[core].flags : TW_NEW(&check->store, core_flags, 1);
    const uint32_t index = count_below(flags, address);
    (void)TW_APPEND(&check->store, &flags->all);
    check->cores[core].flags = flags;
    word = &flags->all.items[index];
    memmove(word + 1, word, (flags->all.count - 1 - index) * sizeof *word);
    *word = (flag){.address = address, .first_value = value, .era = ++flags->eras};
    if (!tw_is_semaphore(address) || address % TW_SEMAPHORE_STRIDE) {
        recall_writer(check, core, word);
    }
    return word;
}

void tw_make_flag(tw_check *check, uint32_t core, uint32_t address) {
    flag_at(check, core, address, word_at(check, core, address));
}

void tw_flag_stored(tw_check *check, tw_act *store, uint32_t address, uint32_t value) {
    const uint32_t core = tw_core_of(store->spot.processor);
    tw_clock *clock = tw_clock_of(check, store->spot.processor);
    flag *word = flag_at(check, core, address, word_at(check, core, address));
    add_set(check, core, word, (tw_update){.clock = *clock, .act = store, .value = value});
    tw_tick(clock);
}

void tw_flags_landed(tw_check *check, tw_act *transfer, uint32_t core, uint32_t amount) {
    const uint32_t start = transfer->remote_address & ~3U;
    const uint32_t end = transfer->remote_address + transfer->bytes;
    tw_update update = {.clock = transfer->clock, .act = transfer, .all_landed = fits_one_unit(transfer)};
    if (transfer->kind == TW_ACT_INCREMENT) {
        update.amount = amount;
        update.value = word_at(check, core, start);
        add_update(check, core, flag_at(check, core, start, update.value - amount), update);
        return;
    }
    for (uint32_t at = tw_round_up(start, TW_SEMAPHORE_STRIDE); at < end && tw_is_semaphore(at);
         at += TW_SEMAPHORE_STRIDE) {
        flag_at(check, core, at, check->setups[core].semaphores[tw_semaphore_at(at)]);
    }
    const core_flags *flags = check->cores[core].flags;
    for (uint32_t i = flags ? count_below(flags, start) : 0;
         flags && i < flags->all.count && flags->all.items[i].address < end; i++) {
        flag *word = &flags->all.items[i];
        update.value = word_at(check, core, word->address);
        add_set(check, core, word, update);
    }
}

void tw_flags_overwritten(tw_check *check, const tw_act *read) {
    const uint32_t core = tw_core_of(read->spot.processor);
    core_flags *flags = check->cores[core].flags;
    if (!flags || read->local_address > flags->all.items[flags->all.count - 1].address) {
        return;
    }
    for (uint32_t i = count_below(flags, read->local_address);
         i < flags->all.count && flags->all.items[i].address < read->local_address + read->bytes; i++) {
        flag *word = &flags->all.items[i];
        if (word->updates.count) {
            forget_updates(check, word, word->updates.count);
        }
        word->first_value = word_at(check, core, word->address);
        word->era = ++flags->eras;
    }
}

/* The first of the updates that the value after `count` of them is made of, but no earlier than `known`. */
static uint32_t start_of_value(const flag *word, uint32_t count, uint32_t known) {
    uint32_t first = count;
    while (first > known && !word->updates.items[--first].is_set) {
    }
    return first;
}

static tw_spot learn_updates(tw_check *check, uint32_t processor, uint32_t core, const tw_update *updates,
                             uint32_t count) {
    tw_clock *clock = tw_clock_of(check, processor);
    tw_spot news = TW_NOWHERE;
    tw_tick(clock);
    /* The latest often knows the others, which then cost nothing. */
    for (uint32_t i = count; i-- > 0;) {
        news = tw_precedes(check, &(tw_contact){updates[i].act, core, 0, true}, clock) ? news : updates[i].act->spot;
        tw_learn(&check->order->clocks, clock, &updates[i].clock);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (tw_is_transfer(updates[i].act)) {
            tw_sight(check, updates[i].act, core, updates[i].all_landed, processor);
        }
    }
    return news;
}

/* What the processor knows now stands for a long run of increments, for any other that waits later. */
static void fold_history(tw_check *check, flag *word, uint32_t count, uint32_t processor) {
    forget_updates(check, word, count - 1);
    tw_tell(&check->order->clocks, tw_clock_of(check, processor), &word->updates.items[0].clock);
    word->rising_from = tw_max(word->rising_from, 1);
}

static uint32_t updates_needed(const flag *word, uint32_t known, tw_flag_wait wait) {
    if (wait.until != TW_UNTIL_AT_LEAST) {
        return word->updates.count;
    }
    uint32_t count = tw_max(known, word->rising_from);
    while (count < word->updates.count && value_after(word, count) < wait.value) {
        count++;
    }
    return count;
}

tw_spot tw_flag_seen(tw_check *check, const tw_processor_state *processor, tw_flag_wait wait) {
    const uint32_t core = processor->core;
    flag *word = flag_at(check, core, wait.address, word_at(check, core, wait.address));
    const uint32_t known = word->known[processor->kind];
    const uint32_t count = updates_needed(word, known, wait);
    tw_spot news = TW_NOWHERE;
    if (count > known) {
        const uint32_t first = start_of_value(word, count, known);
        news = learn_updates(check, processor->id, core, &word->updates.items[first], count - first);
        word->known[processor->kind] = count;
        const bool is_current = start_of_value(word, word->updates.count, count - 1) == count - 1;
        tw_log_wait(check, processor, is_current ? word->era : 0, wait, value_after(word, count));
        if (count >= LONG_HISTORY && 2 * count >= word->updates.count) {
            fold_history(check, word, count, processor->id);
        } else if (first && word->updates.items[first].is_set) {
            forget_updates(check, word, first);
        }
    }
    if (wait.until == TW_UNTIL_EQUAL) {
        tw_clock *clock = tw_clock_of(check, processor->id);
        tw_tick(clock);
        word->equality = (equality_wait){tw_spot_of(check, processor), tw_now(clock), wait.value};
    }
    return news;
}

void tw_flags_fetched(tw_check *check, const tw_act *read) {
    const uint32_t processor = read->spot.processor;
    const uint32_t core = read->remote;
    const flag *word = find_flag(check, core, read->remote_address);
    if (word && word->updates.count) {
        const uint32_t first = start_of_value(word, word->updates.count, 0);
        learn_updates(check, processor, core, &word->updates.items[first], word->updates.count - first);
        tw_close_log(check, tw_core_of(processor));
    }
}

static tw_act *writer_of_source(const tw_check *check, const tw_act *read) {
    uint32_t end = 0;
    return tw_shadow_at(check, read->remote, read->remote_address, &end)->writer;
}

bool tw_polls_dram(const tw_check *check, const tw_processor_state *processor, const tw_act *read) {
    if (!tw_may_be_dram_flag(read) || !tw_read_feeds_poll(processor)) {
        return false;
    }
    const tw_act *writer = writer_of_source(check, read);
    return !writer || tw_may_be_dram_flag(writer);
}

void tw_dram_flag_fetched(tw_check *check, const tw_act *read) {
    tw_act *writer = writer_of_source(check, read);
    if (writer && tw_may_be_dram_flag(writer)) {
        const tw_update update = {.clock = writer->clock, .act = writer, .all_landed = true};
        learn_updates(check, read->spot.processor, read->remote, &update, 1);
        tw_close_log(check, tw_core_of(read->spot.processor));
    }
}

bool tw_shares_unit_with_seen_flag(const tw_check *check, const tw_contact *earlier, const tw_contact *later) {
    const uint32_t processor = later->act->spot.processor;
    const uint32_t unit = later->address - later->address % UNIT_BYTES;
    if (!earlier->writes || later->act->kind > TW_ACT_STORE) {
        return false;
    }
    for (uint32_t address = unit; address < unit + UNIT_BYTES; address += 4) {
        const flag *word = find_flag(check, later->memory, address);
        const uint32_t known = word ? word->known[tw_kind_of(processor)] : 0;
        if (known && word->updates.items[known - 1].act == earlier->act) {
            return true;
        }
    }
    return false;
}

const tw_act *tw_flag_supplier(const tw_check *check, uint32_t waiter, uint32_t address) {
    const flag *word = find_flag(check, tw_core_of(waiter), address & ~3U);
    for (uint32_t i = word ? word->updates.count : 0; i-- > 0;) {
        if (word->updates.items[i].act->spot.processor != waiter) {
            return word->updates.items[i].act;
        }
    }
    return NULL;
}

void tw_check_missed_value(tw_check *check, const tw_processor_state *processor) {
    const flag *word = find_flag(check, processor->core, processor->wait.object);
    const equality_wait wait = {tw_spot_of(check, processor), 0, processor->wait.wanted};
    for (uint32_t i = word ? word->updates.count : 0; i-- > 0;) {
        const tw_update *update = &word->updates.items[i];
        if (value_after(word, i) == wait.value && update->act->spot.processor != processor->id &&
            i >= word->known[processor->kind]) {
            report_passing(check, word, wait, update);
            return;
        }
    }
}
