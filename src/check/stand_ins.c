#include "check/stand_ins.h"

#include "check/names.h"
#include "check/races.h"
#include "check/reporter.h"

/* A fault of this kind is in the protocol, so it shows in the first rounds. */
enum { MAX_WAITS = 32, MAX_UPDATES = 512, MAX_RELIANCES = 256 };

typedef struct {
    tw_update update;
    uint32_t era;
} logged_update;

typedef struct {
    tw_spot spot;
    uint32_t time, era;
    tw_flag_wait wait;
    uint32_t value;
} logged_wait;

typedef struct {
    tw_contact earlier, later;
    tw_clock clock; /* the near times only */
} reliance;

typedef struct tw_core_waits {
    TW_ARRAY(logged_update) updates;
    TW_ARRAY(logged_wait) waits;
    TW_ARRAY(reliance) reliances;
    bool is_closed, has_increments;
} core_log;

static core_log *log_of(tw_check *check, uint32_t core) {
    if (!check->cores[core].waits) {
        check->cores[core].waits = TW_NEW(&check->store, core_log, 1);
    }
    return check->cores[core].waits;
}

void tw_close_log(tw_check *check, uint32_t core) { log_of(check, core)->is_closed = true; }

void tw_log_update(tw_check *check, uint32_t core, uint32_t era, const tw_update *update) {
    core_log *log = log_of(check, core);
    if (log->updates.count == MAX_UPDATES) {
        log->is_closed = true;
    } else if (!log->is_closed ||
               (!update->is_set && log->waits.count && era <= log->updates.items[log->updates.count - 1].era)) {
        logged_update *entry = TW_APPEND(&check->store, &log->updates);
        *entry = (logged_update){*update, era};
        entry->update.clock = tw_clock_copy(&update->clock);
        tw_act_hold(update->act);
        log->has_increments |= !update->is_set;
    }
}

void tw_log_wait(tw_check *check, const tw_processor_state *processor, uint32_t era, tw_flag_wait wait,
                 uint32_t value) {
    core_log *log = log_of(check, processor->core);
    log->is_closed |= log->waits.count == MAX_WAITS || era == 0;
    if (!log->is_closed) {
        const logged_wait entry = {tw_spot_of(check, processor), tw_now(tw_clock_of(check, processor->id)), era, wait,
                                   value};
        *TW_APPEND(&check->store, &log->waits) = entry;
    }
}

void tw_log_reliance(tw_check *check, const tw_contact *earlier, const tw_contact *later, const tw_clock *clock) {
    const uint32_t core = tw_core_of(clock->first);
    core_log *log = check->cores[core].waits;
    if (!log || log->is_closed || !log->has_increments || log->reliances.count == MAX_RELIANCES ||
        tw_core_of(earlier->act->spot.processor) == core ||
        (log->reliances.count && log->reliances.items[log->reliances.count - 1].earlier.act == earlier->act)) {
        return;
    }
    reliance *entry = TW_APPEND(&check->store, &log->reliances);
    *entry = (reliance){*earlier, *later, *clock};
    entry->clock.far = NULL;
    tw_act_hold(earlier->act);
    tw_act_hold(later->act);
}

/* Whether whoever sees the update on `core` knows that the access is over. */
static bool carries(const tw_check *check, uint32_t core, const tw_update *update, const tw_contact *access) {
    const tw_act *act = access->act;
    const bool is_behind = act->kind >= TW_ACT_WRITE && act->channel == update->act->channel &&
                           act->time <= update->act->time && (!access->writes || access->memory == core);
    return is_behind || tw_precedes(check, access, &update->clock);
}

/* The increments that could have come before a wait ended. */
typedef struct {
    uint64_t sum;
    const tw_update *last; /* of those that were added up */
    bool some_carry, is_irregular;
} choice;

/* Adds up those that do not carry `access`, or all if it is NULL. The era's set counts with its value. */
static choice add_up(const tw_check *check, const core_log *log, const logged_wait *wait, const tw_contact *access) {
    choice result = {0};
    uint32_t step = 0;
    for (uint32_t i = 0; i < log->updates.count; i++) {
        const tw_update *update = &log->updates.items[i].update;
        if (log->updates.items[i].era != wait->era || tw_knows(&update->clock, wait->spot.processor, wait->time)) {
            continue;
        }
        const bool carried = access && carries(check, tw_core_of(wait->spot.processor), update, access);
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

static void report(tw_check *check, const reliance *pair, const logged_wait *wait, const tw_update *stand_in) {
    const uint32_t core = tw_core_of(wait->spot.processor);
    TW_ERROR_AT(
        check, DATA_RACE, pair->later.act->spot, pair->earlier.act->spot,
        .message = TW_SAY(check,
                          "two accesses to %s are ordered only by a count on %s, which %s can make up "
                          "in the place of %s",
                          tw_name_place(check, pair->later.memory, pair->later.address),
                          tw_name_place(check, core, wait->wait.address),
                          tw_name_processor(check, stand_in->act->spot.processor),
                          tw_name_processor(check, pair->earlier.act->spot.processor)),
        .help = "wait for all the senders, keep each from running a round ahead, or give each its own semaphore",
        .first = tw_name_contact(check, &pair->later), .second = tw_name_contact(check, &pair->earlier));
}

static void check_reliance(tw_check *check, const core_log *log, const reliance *pair) {
    const logged_wait *weak = NULL;
    const tw_update *stand_in = NULL;
    for (uint32_t i = log->waits.count; i-- > 0;) {
        const logged_wait *wait = &log->waits.items[i];
        if (!tw_knows(&pair->clock, wait->spot.processor, wait->time)) {
            continue;
        }
        const choice without = add_up(check, log, wait, &pair->earlier);
        if (without.some_carry && (without.is_irregular || without.sum < threshold(wait))) {
            return;
        }
        if (without.some_carry && without.last && !weak) {
            weak = wait;
            stand_in = without.last;
        }
    }
    if (weak) {
        report(check, pair, weak, stand_in);
    }
}

void tw_check_stand_ins(tw_check *check, uint32_t core) {
    const core_log *log = check->cores[core].waits;
    if (log && log->reliances.count && has_choice(check, log)) {
        for (uint32_t i = 0; i < log->reliances.count; i++) {
            check_reliance(check, log, &log->reliances.items[i]);
        }
    }
}
