#include "check/order/flags.h"

#include <string.h>

#include "base/numbers.h"
#include "check/explain/names.h"
#include "check/explain/reporter.h"
#include "check/memory/races.h"
#include "check/order/counter_races.h"

enum { UNIT_BYTES = 16, LONG_HISTORY = 256 };

typedef struct {
    tw_call_site site;
    uint32_t time, value;
} equality_wait;

typedef struct {
    uint32_t address;
    uint32_t first_value; /* before the updates that are kept */
    TW_LIST(tw_update) updates;
    uint32_t rising_from;                      /* no update after this many has lowered the value */
    uint32_t acquired[TW_PROCESSORS_PER_CORE]; /* how many updates each processor has acquired */
    uint32_t epoch;                            /* tells the updates since the last set from all others of the core */
    equality_wait equality;
} flag;

typedef struct tw_core_flags {
    TW_LIST(flag) all; /* by address */
    uint32_t epochs;
} core_flags;

static uint32_t word_at(const tw_check *check, uint32_t core, uint32_t address) {
    uint32_t word = 0;
    memcpy(&word, check->chip->l1(check->chip, core, address, sizeof word), sizeof word);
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
    return tw_buffer_of(memory) == TW_L1 &&
           (tw_is_semaphore(check, memory, address) || find_flag(check, memory, address & ~3U));
}

uint32_t tw_end_of_data(const tw_check *check, const tw_access_point *point) {
    const core_flags *flags = check->cores[point->memory].flags;
    const uint32_t index = flags ? count_below(flags, point->address - point->address % UNIT_BYTES) : 0;
    return flags && index < flags->all.count ? flags->all.items[index].address : TW_L1_BYTES;
}

static uint32_t value_after(const flag *word, uint32_t updates) {
    return updates ? word->updates.items[updates - 1].value : word->first_value;
}

static void forget_updates(tw_check *check, flag *word, uint32_t count) {
    word->first_value = value_after(word, count);
    for (uint32_t i = 0; i < count; i++) {
        tw_clock_drop(&check->order->clocks, &word->updates.items[i].clock);
        tw_access_drop(check, word->updates.items[i].access);
    }
    word->updates.count -= count;
    memmove(word->updates.items, word->updates.items + count, word->updates.count * sizeof(tw_update));
    word->rising_from -= tw_min(word->rising_from, count);
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE; kind++) {
        word->acquired[kind] -= tw_min(word->acquired[kind], count);
    }
}

static void report_passing(tw_check *check, const flag *word, equality_wait wait, const tw_update *update) {
    const tw_access_point point = {update->access, tw_core_of(wait.site.processor), word->address, true};
    TW_ERROR_AT(check, SEMAPHORE_RACE, wait.site, update->access->site,
                .message = tw_say(check, "%s can pass the value %u unseen, and the wait for it would never end",
                                  tw_name_place(check, point.memory, word->address), wait.value),
                .help = "use noc_semaphore_wait_min(), or hold back the next update until the wait is over",
                .first = tw_say(check, "waits for exactly %u", wait.value),
                .second = tw_say(check, "%s, with no order to that wait", tw_name_access(check, &point)));
}

static void add_update(tw_check *check, uint32_t core, flag *word, tw_update update) {
    if (!TW_LIST_RESERVE_IN(&check->arena, &word->updates, word->updates.count + 1)) {
        return;
    }
    const equality_wait wait = word->equality;
    if (wait.time && !update.access->is_blamed && !tw_happens_before(wait.site.processor, wait.time, &update.clock)) {
        report_passing(check, word, wait, &update);
    }
    if (update.is_set) {
        word->epoch = ++check->cores[core].flags->epochs;
        if (word->updates.count >= 2 * LONG_HISTORY) {
            forget_updates(check, word, LONG_HISTORY);
        }
    }
    if (update.value < value_after(word, word->updates.count)) {
        word->rising_from = word->updates.count + 1;
    }
    update.clock = tw_clock_copy(&update.clock);
    tw_access_hold(update.access);
    word->updates.items[word->updates.count++] = update;
    tw_log_update(check, core, word->epoch, &update);
}

/* A set that changes nothing ends no wait. */
static void add_set(tw_check *check, uint32_t core, flag *word, tw_update update) {
    if (update.value != value_after(word, word->updates.count)) {
        update.is_set = true;
        add_update(check, core, word, update);
    }
}

static bool fits_one_unit(const tw_access *transfer) {
    return transfer->remote_address % UNIT_BYTES + transfer->bytes <= UNIT_BYTES;
}

/* Starts the history of a word that turns out to be a flag after it was written. If the shadow's writer is still in
 * flight, it serves in place of the earlier write, which the shadow has lost and which happens-before it. */
static void recall_writer(tw_check *check, uint32_t core, flag *word) {
    uint32_t end = 0;
    tw_access *writer = tw_shadow_at(check, core, word->address, &end)->writer;
    if (!writer || tw_now(&writer->clock) == 0) {
        return;
    }
    tw_update update = {.clock = writer->clock, .access = writer, .value = word->first_value, .is_set = true};
    if (tw_is_transfer(writer)) {
        const tw_route_history *route = tw_route_of(check, writer->channel, core);
        update.all_landed = fits_one_unit(writer) && route && route->landed >= writer->time;
    } else {
        tw_tick(tw_clock_of(check, writer->site.processor));
    }
    add_update(check, core, word, update);
    word->rising_from = tw_min(word->updates.count, 1);
}

/* `value` is what the word holds before any update that the caller is about to add. NULL if there is no memory. */
static flag *flag_at(tw_check *check, uint32_t core, uint32_t address, uint32_t value) {
    flag *word = find_flag(check, core, address);
    if (word) {
        return word;
    }
    core_flags *flags =
        check->cores[core].flags ? check->cores[core].flags : TW_ARENA_NEW(&check->arena, core_flags, 1);
    const uint32_t index = flags ? count_below(flags, address) : 0;
    if (!flags || !TW_LIST_RESERVE_IN(&check->arena, &flags->all, flags->all.count + 1)) {
        return NULL;
    }
    check->cores[core].flags = flags;
    word = &flags->all.items[index];
    memmove(word + 1, word, (flags->all.count++ - index) * sizeof *word);
    *word = (flag){.address = address, .first_value = value, .epoch = ++flags->epochs};
    if (!tw_is_semaphore(check, core, address) || address % TW_SEMAPHORE_STRIDE) {
        recall_writer(check, core, word);
    }
    return word;
}

void tw_make_flag(tw_check *check, uint32_t core, uint32_t address) {
    flag_at(check, core, address, word_at(check, core, address));
}

void tw_flag_stored(tw_check *check, tw_access *store, uint32_t address, uint32_t value) {
    const uint32_t core = tw_core_of(store->site.processor);
    tw_vector_clock *clock = tw_clock_of(check, store->site.processor);
    flag *word = flag_at(check, core, address, word_at(check, core, address));
    if (word) {
        add_set(check, core, word, (tw_update){.clock = *clock, .access = store, .value = value});
    }
    tw_tick(clock);
}

void tw_flags_landed(tw_check *check, tw_access *transfer, uint32_t core, uint32_t amount) {
    const uint32_t start = transfer->remote_address & ~3U;
    const uint32_t end = transfer->remote_address + transfer->bytes;
    tw_update update = {.clock = transfer->clock, .access = transfer, .all_landed = fits_one_unit(transfer)};
    if (transfer->kind == TW_BY_INCREMENT) {
        update.amount = amount;
        update.value = word_at(check, core, start);
        flag *counter = flag_at(check, core, start, update.value - amount);
        if (counter) {
            add_update(check, core, counter, update);
        }
        return;
    }
    const tw_core_info *info = &check->info->cores[core];
    for (uint32_t at = tw_round_up(start, TW_SEMAPHORE_STRIDE); at < end && tw_is_semaphore(check, core, at);
         at += TW_SEMAPHORE_STRIDE) {
        flag_at(check, core, at, info->semaphores[tw_semaphore_at(info, at)]);
    }
    const core_flags *flags = check->cores[core].flags;
    for (uint32_t i = flags ? count_below(flags, start) : 0;
         flags && i < flags->all.count && flags->all.items[i].address < end; i++) {
        flag *word = &flags->all.items[i];
        update.value = word_at(check, core, word->address);
        add_set(check, core, word, update);
    }
}

void tw_flags_overwritten(tw_check *check, const tw_access *read) {
    const uint32_t core = tw_core_of(read->site.processor);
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
        word->epoch = ++flags->epochs;
    }
}

/* The first of the updates that the value after `count` of them is made of, but no earlier than `acquired`. */
static uint32_t start_of_value(const flag *word, uint32_t count, uint32_t acquired) {
    uint32_t first = count;
    while (first > acquired && !word->updates.items[--first].is_set) {
    }
    return first;
}

static tw_call_site acquire_updates(tw_check *check, uint32_t processor, uint32_t core, const tw_update *updates,
                                    uint32_t count) {
    tw_vector_clock *clock = tw_clock_of(check, processor);
    tw_call_site newly_acquired = TW_NOWHERE;
    tw_tick(clock);
    /* The others often happen-before the latest, and then cost nothing. */
    for (uint32_t i = count; i-- > 0;) {
        newly_acquired = tw_access_happens_before(check, &(tw_access_point){updates[i].access, core, 0, true}, clock)
                             ? newly_acquired
                             : updates[i].access->site;
        tw_acquire(&check->order->clocks, clock, &updates[i].clock);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (tw_is_transfer(updates[i].access)) {
            tw_observe(check, updates[i].access, core, updates[i].all_landed, processor);
        }
    }
    return newly_acquired;
}

/* The processor's clock replaces a long run of increments, for any other that waits later. */
static void fold_history(tw_check *check, flag *word, uint32_t count, uint32_t processor) {
    forget_updates(check, word, count - 1);
    tw_release(&check->order->clocks, tw_clock_of(check, processor), &word->updates.items[0].clock);
    word->rising_from = tw_max(word->rising_from, 1);
}

static uint32_t updates_needed(const flag *word, uint32_t acquired, tw_flag_wait wait) {
    if (wait.until != TW_UNTIL_AT_LEAST) {
        return word->updates.count;
    }
    uint32_t count = tw_max(acquired, word->rising_from);
    while (count < word->updates.count && value_after(word, count) < wait.value) {
        count++;
    }
    return count;
}

tw_call_site tw_flag_seen(tw_check *check, const tw_processor_state *processor, tw_flag_wait wait) {
    const uint32_t core = processor->core;
    flag *word = flag_at(check, core, wait.address, word_at(check, core, wait.address));
    if (!word) {
        return TW_NOWHERE;
    }
    const uint32_t acquired = word->acquired[processor->kind];
    const uint32_t count = updates_needed(word, acquired, wait);
    tw_call_site newly_acquired = TW_NOWHERE;
    if (count > acquired) {
        const uint32_t first = start_of_value(word, count, acquired);
        newly_acquired = acquire_updates(check, processor->id, core, &word->updates.items[first], count - first);
        word->acquired[processor->kind] = count;
        const bool is_current = start_of_value(word, word->updates.count, count - 1) == count - 1;
        tw_log_wait(check, processor, is_current ? word->epoch : 0, wait, value_after(word, count));
        if (count >= LONG_HISTORY && 2 * count >= word->updates.count) {
            fold_history(check, word, count, processor->id);
        } else if (first && word->updates.items[first].is_set) {
            forget_updates(check, word, first);
        }
    }
    if (wait.until == TW_UNTIL_EQUAL) {
        tw_vector_clock *clock = tw_clock_of(check, processor->id);
        tw_tick(clock);
        word->equality = (equality_wait){tw_call_site_of(check, processor), tw_now(clock), wait.value};
    }
    return newly_acquired;
}

void tw_flags_fetched(tw_check *check, const tw_access *read) {
    const uint32_t processor = read->site.processor;
    const uint32_t core = read->remote;
    const flag *word = find_flag(check, core, read->remote_address);
    if (word && word->updates.count) {
        const uint32_t first = start_of_value(word, word->updates.count, 0);
        acquire_updates(check, processor, core, &word->updates.items[first], word->updates.count - first);
        tw_close_log(check, tw_core_of(processor));
    }
}

static tw_access *writer_of_source(const tw_check *check, const tw_access *read) {
    uint32_t end = 0;
    return tw_shadow_at(check, read->remote, read->remote_address, &end)->writer;
}

bool tw_polls_dram(const tw_check *check, const tw_processor_state *processor, const tw_access *read) {
    if (!tw_may_be_dram_flag(read) || !processor->code->queries->read_feeds_poll(processor)) {
        return false;
    }
    const tw_access *writer = writer_of_source(check, read);
    return !writer || tw_may_be_dram_flag(writer);
}

void tw_dram_flag_fetched(tw_check *check, const tw_access *read) {
    tw_access *writer = writer_of_source(check, read);
    if (writer && tw_may_be_dram_flag(writer)) {
        const tw_update update = {.clock = writer->clock, .access = writer, .all_landed = true};
        acquire_updates(check, read->site.processor, read->remote, &update, 1);
        tw_close_log(check, tw_core_of(read->site.processor));
    }
}

bool tw_shares_unit_with_seen_flag(const tw_check *check, const tw_access_point *earlier,
                                   const tw_access_point *later) {
    const uint32_t processor = later->access->site.processor;
    const uint32_t unit = later->address - later->address % UNIT_BYTES;
    if (!earlier->writes || later->access->kind > TW_BY_STORE) {
        return false;
    }
    for (uint32_t address = unit; address < unit + UNIT_BYTES; address += 4) {
        const flag *word = find_flag(check, later->memory, address);
        const uint32_t acquired = word ? word->acquired[tw_kind_of(processor)] : 0;
        if (acquired && word->updates.items[acquired - 1].access == earlier->access) {
            return true;
        }
    }
    return false;
}

const tw_access *tw_flag_supplier(const tw_check *check, uint32_t waiter, uint32_t address) {
    const flag *word = find_flag(check, tw_core_of(waiter), address & ~3U);
    for (uint32_t i = word ? word->updates.count : 0; i-- > 0;) {
        if (word->updates.items[i].access->site.processor != waiter) {
            return word->updates.items[i].access;
        }
    }
    return NULL;
}

void tw_check_missed_value(tw_check *check, const tw_processor_state *processor) {
    const flag *word = find_flag(check, processor->core, processor->wait.object);
    const equality_wait wait = {tw_call_site_of(check, processor), 0, processor->wait.wanted};
    for (uint32_t i = word ? word->updates.count : 0; i-- > 0;) {
        const tw_update *update = &word->updates.items[i];
        if (value_after(word, i) == wait.value && update->access->site.processor != processor->id &&
            i >= word->acquired[processor->kind]) {
            report_passing(check, word, wait, update);
            return;
        }
    }
}
