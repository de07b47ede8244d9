/* Most of what the card's binaries execute is polling, so pollers are parked. There are three ways, by cost:
 *
 * - A dry run of the loop (riscv/spin.h) proves that it would only go round. The processor parks at its first look, and
 *   a write wakes it only if another dry run gets out. This covers the API's waits and the firmware's.
 * - A loop with calls or stores is watched for a turn, as in chip/polling.c.
 * - A loop that never repeats its state, such as the dispatcher's telemetry, cannot be parked. Outside a launch's cores
 *   it dozes: the run loop gives it a few turns now and then, and counts the chip as idle in between. */
#include "front/hw/waits.h"

#include <string.h>

#include "chip/memory.h"
#include "chip/prefetch.h"
#include "front/hw/events/events.h"
#include "front/hw/prefetch.h"
#include "riscv/spin.h"

enum { POLLS_BEFORE_WATCHING = 4, POLLS_BEFORE_DOZING = 96 };

typedef struct {
    const tw_hw_core *core;
    uint64_t cycle, changes_at;
    tw_word_set *words;
} dry_run;

static bool peek_shared(void *context, uint32_t address, uint32_t bytes, uint32_t *value) {
    dry_run *run = context;
    const tw_hw_core *core = run->core;
    if (address < TW_L1_BYTES) {
        tw_before_l1_access(core->hw->chip, core->base, address, bytes, false);
        memcpy(value, core->base->l1 + (address & ~3U), sizeof *value);
    } else if (!tw_peek_register(core, address & ~3U, run->cycle, value, &run->changes_at)) {
        return false;
    }
    *value >>= address % 4 * 8;
    run->words->addresses[run->words->count++] = address & ~3U;
    return true;
}
_Static_assert((int)TW_LONGEST_SPIN <= (int)TW_POLLED_WORDS, "a dry run's words have room");

/* The first cycle from `cycle` on at which the loop does something new, or TW_NEVER if that needs another write. */
static uint64_t spin_ends_at(const tw_hw_processor *own, const tw_instruction *at, uint64_t cycle, tw_word_set *words) {
    while (cycle != TW_NEVER) {
        dry_run run = {own->core, cycle, TW_NEVER, words};
        words->count = 0;
        if (!tw_loop_spins(&own->base.hart, at, peek_shared, &run)) {
            break;
        }
        cycle = run.changes_at;
    }
    return cycle;
}

bool tw_skip_spinning(tw_hw_processor *own, const tw_instruction *at) {
    tw_processor *p = &own->base;
    if (own->waiter.is_proven) { /* the dry run that woke it got out */
        own->waiter.is_proven = false;
        own->waiter.counter = NULL;
        p->state.cycle += p->state.cycle > p->blocked_since ? TW_COST_POLL_EXIT : 0;
        return true;
    }
    tw_word_set words;
    const uint64_t end = spin_ends_at(own, at, p->state.cycle, &words);
    if (end != TW_NEVER) {
        if (end > p->state.cycle && own->kernel.is_heard) {
            tw_follow_skipped_wait(own, p->hart.x[at->rs1] + at->imm, end);
        }
        p->state.cycle = end + (end > p->state.cycle ? TW_COST_POLL_EXIT : 0);
        return true;
    }
    const bool has_goal = tw_is_niu(words.addresses[0]) && tw_find_goal(&p->hart, at, &own->waiter.goal);
    own->waiter.counter = has_goal ? tw_niu_counter_at(own->core, words.addresses[0]) : NULL;
    own->waiter.is_proven = true;
    own->base.hart.polls = 0;
    own->core->hw->latest_cycle = tw_max64(own->core->hw->latest_cycle, p->state.cycle);
    tw_watch_words(p, &words);
    return tw_block_since(p, (tw_wait){.kind = TW_WAITS_POLLING, .object = words.addresses[0]}, p->state.cycle);
}

uint64_t tw_poll_ends_at(tw_processor *p, uint64_t cycle) {
    const tw_hw_processor *own = tw_hw_of(p);
    if (!own->waiter.is_proven || own->core->has_unseen_write) {
        return cycle;
    }
    tw_prefetch_follower(own->core, p->state.kind);
    tw_prefetch_tally(tw_chip_of(p), p->state.id);
    const tw_instruction *at = tw_instruction_at(p->hart.code, p->state.pc);
    cycle = spin_ends_at(own, at, tw_max64(cycle, p->state.cycle), &p->poller.words);
    tw_watch_words(p, &p->poller.words);
    return cycle;
}

/* A register may show only the low byte of its counter. */
static bool is_short_of_goal(const tw_waiter *waiter) {
    return waiter->counter && (uint8_t)*waiter->counter != (uint8_t)waiter->goal;
}

__attribute__((noinline)) static void disturb_niu_pollers(tw_tensix_core *core, uint32_t watchers, uint32_t noc,
                                                          uint64_t cycle, const tw_cause *cause) {
    tw_wake_watchers_among(core, watchers, TW_NIU_BASE + noc * TW_NIU_BYTES, TW_NIU_BYTES, cycle, cause);
    tw_wake_register_pollers(core, cycle, cause);
}

/* A barrier would be disturbed by each of its packets, so it is spared the dry run. */
void tw_niu_changed(tw_tensix_core *core, uint32_t noc, uint64_t cycle, const tw_cause *cause) {
    uint32_t watchers = core->watchers & core->register_watchers[TW_LOWER_REGISTERS];
    for (uint32_t left = watchers; left; left &= left - 1) {
        watchers ^= is_short_of_goal(&tw_hw_of(core->processors[__builtin_ctz(left)])->waiter) ? left & -left : 0;
    }
    if (watchers || core->watchers & core->register_watchers[TW_ANY_REGISTER]) {
        disturb_niu_pollers(core, watchers, noc, cycle, cause);
    }
}

typedef struct {
    uint32_t address, value;
} known_word;

static bool peek_known(void *context, uint32_t address, uint32_t bytes, uint32_t *value) {
    const known_word *word = context;
    (void)bytes;
    *value = word->value;
    return address == word->address;
}

bool tw_spins_on(const tw_hw_processor *own, const tw_instruction *at, uint32_t address, uint32_t value) {
    return tw_loop_spins(&own->base.hart, at, peek_known, &(known_word){address, value});
}

static bool dozes_off(tw_hw_processor *own) {
    if (own->base.hart.polls < POLLS_BEFORE_DOZING || own->core->launch.is_busy) {
        return false;
    }
    tw_poll_disarm(&own->base);
    own->base.hart.polls = 0;
    own->waiter.dozes = true;
    ++own->core->hw->dozers;
    tw_block_since(&own->base, (tw_wait){.kind = TW_WAITS_POLLING}, own->base.state.cycle);
    return true;
}

tw_step_result tw_admit_poll(tw_hw_processor *own, tw_scalar_access *load) {
    tw_waiter *waiter = &own->waiter;
    uint32_t *polls = &own->base.hart.polls;
    const bool repeats = *polls && load->address == waiter->last_address && load->value == waiter->last_value;
    if (dozes_off(own)) {
        return TW_STEP_HALTS;
    }
    const bool is_suspect = repeats || *polls >= POLLS_BEFORE_WATCHING || own->base.hart.is_watched;
    load->flags = is_suspect ? load->flags | TW_ACCESS_POLLS : load->flags & ~TW_ACCESS_POLLS;
    const tw_step_result result = is_suspect ? tw_admit_shared_load(&own->base, load) : TW_STEP_DONE;
    load->flags |= TW_ACCESS_POLLS;
    *polls = result == TW_STEP_HALTS ? 0 : *polls + (result == TW_STEP_DONE);
    waiter->last_address = load->address;
    waiter->last_value = load->value;
    return result;
}

tw_step_result tw_admit_clock_poll(tw_hw_processor *own) {
    tw_poll_disarm(&own->base);
    ++own->base.hart.polls;
    return dozes_off(own) ? TW_STEP_HALTS : TW_STEP_DONE;
}

void tw_wake_dozers(tw_hw *hw, uint64_t cycle) {
    for (uint32_t id = hw->core_count * TW_PROCESSORS_PER_CORE; hw->dozers && id--;) {
        tw_hw_processor *own = &hw->cores[tw_core_of(id)].processors[tw_kind_of(id)];
        if (own->waiter.dozes) {
            own->waiter.dozes = false;
            --hw->dozers;
            tw_wake_at(&own->base, cycle, tw_cause_of(&own->base));
        }
    }
}
