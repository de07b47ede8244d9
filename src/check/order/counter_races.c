#include "check/order/counter_races.h"

#include "check/explain/names.h"
#include "check/explain/reporter.h"
#include "check/memory/races.h"

/* A fault of this kind is in the protocol, so it shows in the first rounds. */
enum { MAX_WAITS = 32, MAX_UPDATES = 512, MAX_DEPENDENCES = 256 };

typedef struct {
    tw_update update;
    uint32_t epoch;
} logged_update;

typedef struct {
    tw_call_site site;
    uint32_t time, epoch;
    tw_flag_wait wait;
    uint32_t value;
} logged_wait;

typedef struct {
    tw_access_point earlier, later;
    tw_vector_clock clock; /* its local times only */
} dependence;

typedef struct tw_core_waits {
    TW_LIST(logged_update) updates;
    TW_LIST(logged_wait) waits;
    TW_LIST(dependence) dependences;
    bool is_closed, has_increments;
} core_log;

void tw_close_log(tw_check *check, uint32_t core) {
    core_log *log = TW_STATE_IN(check, check->cores[core].waits);
    if (log) {
        log->is_closed = true;
    }
}

void tw_log_update(tw_check *check, uint32_t core, uint32_t epoch, const tw_update *update) {
    core_log *log = TW_STATE_IN(check, check->cores[core].waits);
    if (!log) {
        return;
    }
    if (log->updates.count == MAX_UPDATES) {
        log->is_closed = true;
    } else if (!log->is_closed ||
               (!update->is_set && log->waits.count && epoch <= log->updates.items[log->updates.count - 1].epoch)) {
        logged_update entry = {*update, epoch};
        entry.update.clock = tw_clock_copy(&update->clock);
        TW_LIST_APPEND_IN(&check->arena, &log->updates, entry);
        tw_access_hold(update->access);
        log->has_increments |= !update->is_set;
    }
}

void tw_log_wait(tw_check *check, const tw_processor_state *processor, uint32_t epoch, tw_flag_wait wait,
                 uint32_t value) {
    core_log *log = TW_STATE_IN(check, check->cores[processor->core].waits);
    if (!log) {
        return;
    }
    log->is_closed |= log->waits.count == MAX_WAITS || epoch == 0;
    if (!log->is_closed) {
        const logged_wait entry = {tw_call_site_of(check, processor), tw_now(tw_clock_of(check, processor->id)), epoch,
                                   wait, value};
        TW_LIST_APPEND_IN(&check->arena, &log->waits, entry);
    }
}

void tw_log_dependence(tw_check *check, const tw_access_point *earlier, const tw_access_point *later,
                       const tw_vector_clock *clock) {
    const uint32_t core = tw_core_of(clock->first);
    core_log *log = check->cores[core].waits;
    if (!log || log->is_closed || !log->has_increments || log->dependences.count == MAX_DEPENDENCES ||
        tw_core_of(earlier->access->site.processor) == core ||
        (log->dependences.count &&
         log->dependences.items[log->dependences.count - 1].earlier.access == earlier->access)) {
        return;
    }
    dependence entry = {*earlier, *later, *clock};
    entry.clock.remote_times = NULL;
    TW_LIST_APPEND_IN(&check->arena, &log->dependences, entry);
    tw_access_hold(earlier->access);
    tw_access_hold(later->access);
}

/* Whether the access happens-before whoever acquires from the update on `core`. */
static bool carries(const tw_check *check, uint32_t core, const tw_update *update, const tw_access_point *relied_on) {
    const tw_access *access = relied_on->access;
    const bool is_behind = access->kind >= TW_BY_WRITE && access->channel == update->access->channel &&
                           access->time <= update->access->time && (!relied_on->writes || relied_on->memory == core);
    return is_behind || tw_access_happens_before(check, relied_on, &update->clock);
}

/* The increments that could have come before a wait ended. */
typedef struct {
    uint64_t sum;
    const tw_update *last; /* of those that were added up */
    bool some_carry, is_irregular;
} choice;

/* Adds up those that do not carry `relied_on`, or all if it is NULL. The epoch's set counts with its value. */
static choice add_up(const tw_check *check, const core_log *log, const logged_wait *wait,
                     const tw_access_point *relied_on) {
    choice result = {0};
    uint32_t step = 0;
    for (uint32_t i = 0; i < log->updates.count; i++) {
        const tw_update *update = &log->updates.items[i].update;
        if (log->updates.items[i].epoch != wait->epoch ||
            tw_happens_before(wait->site.processor, wait->time, &update->clock)) {
            continue;
        }
        const bool carried = relied_on && carries(check, tw_core_of(wait->site.processor), update, relied_on);
        result.some_carry |= carried;
        if (update->is_set) {
            result.sum = update->value;
            result.is_irregular |= carried;
            continue;
        }
        result.sum = step ? result.sum : update->value - update->amount;
        /* Unequal amounts can tell a waiter who sent them, unless it only asks for enough. */
        const bool is_telling = step && update->amount != step && wait->wait.until != TW_UNTIL_AT_LEAST;
        result.is_irregular |= is_telling || (int32_t)update->amount <= 0;
        step = update->amount;
        if (!carried) {
            result.sum += update->amount;
            result.last = update;
        }
    }
    return result;
}

static uint32_t threshold(const logged_wait *wait) {
    return wait->wait.until == TW_UNTIL_AT_LEAST ? wait->wait.value : wait->value;
}

static bool has_choice(const tw_check *check, const core_log *log) {
    for (uint32_t i = 0; i < log->waits.count; i++) {
        if (add_up(check, log, &log->waits.items[i], NULL).sum > threshold(&log->waits.items[i])) {
            return true;
        }
    }
    return false;
}

static void report(tw_check *check, const dependence *pair, const logged_wait *wait, const tw_update *substitute) {
    const uint32_t core = tw_core_of(wait->site.processor);
    TW_ERROR_AT(
        check, DATA_RACE, pair->later.access->site, pair->earlier.access->site,
        .message = tw_say(check,
                          "two accesses to %s are ordered only by a count on %s, which %s can make up "
                          "in the place of %s",
                          tw_name_place(check, pair->later.memory, pair->later.address),
                          tw_name_place(check, core, wait->wait.address),
                          tw_name_processor(check, substitute->access->site.processor),
                          tw_name_processor(check, pair->earlier.access->site.processor)),
        .help = "wait for all the senders, keep each from running a round ahead, or give each its own semaphore",
        .first = tw_name_access(check, &pair->later), .second = tw_name_access(check, &pair->earlier));
}

static void check_dependence(tw_check *check, const core_log *log, const dependence *pair) {
    const logged_wait *weak = NULL;
    const tw_update *substitute = NULL;
    for (uint32_t i = log->waits.count; i-- > 0;) {
        const logged_wait *wait = &log->waits.items[i];
        if (!tw_happens_before(wait->site.processor, wait->time, &pair->clock)) {
            continue;
        }
        const choice without = add_up(check, log, wait, &pair->earlier);
        if (without.some_carry && (without.is_irregular || without.sum < threshold(wait))) {
            return;
        }
        if (without.some_carry && without.last && !weak) {
            weak = wait;
            substitute = without.last;
        }
    }
    if (weak) {
        report(check, pair, weak, substitute);
    }
}

void tw_check_counter_races(tw_check *check, uint32_t core) {
    const core_log *log = check->cores[core].waits;
    if (log && log->dependences.count && has_choice(check, log)) {
        for (uint32_t i = 0; i < log->dependences.count; i++) {
            check_dependence(check, log, &log->dependences.items[i]);
        }
    }
}
