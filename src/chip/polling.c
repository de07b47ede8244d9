/* A polling load sets an anchor: its pc and a copy of the registers. If the processor comes back to it with the same
 * registers, having changed nothing on the way, it would loop for ever, so it is parked until one of the words
 * that it read is written. An anchor that is not met again moves on after twice as many polls each time. */
#include "chip/polling.h"

#include <string.h>

#include "chip/prefetch.h"

enum { FIRST_PATIENCE = 8, MOST_PATIENCE = 512 };

/* Loops that count their turns are never parked. They are starved after this much work by all processors together, and
 * this many cycles, with no progress (see tw_note_progress). */
#define STARVED_INSTRUCTIONS 100000000U
#define STARVED_CYCLES 1000000U
#define RECENT_POLL_CYCLES 200000U

static tw_watched_span *span_of(const tw_processor *p) { return &p->core->spans[p->state.kind]; }

static void widen_span(const tw_processor *p, uint32_t first, uint32_t end) {
    *span_of(p) = (tw_watched_span){tw_min(span_of(p)->first, first), tw_max(span_of(p)->end, end)};
    if (first < TW_L1_BYTES) {
        p->core->watched_end = tw_max(p->core->watched_end, end);
    } else {
        p->core->register_watchers[tw_group_of_register(first)] |= tw_watcher_bit(p);
    }
}

static void clear_span(const tw_processor *p) {
    *span_of(p) = (tw_watched_span){UINT32_MAX, 0};
    for (tw_register_group group = 0; group < TW_REGISTER_GROUPS; ++group) {
        p->core->register_watchers[group] &= (uint8_t)~tw_watcher_bit(p);
    }
}

void tw_watch_words(tw_processor *p, const tw_word_set *words) {
    clear_span(p);
    p->poller.words.count = words->count;
    for (uint32_t i = 0; i < words->count; ++i) {
        p->poller.words.addresses[i] = words->addresses[i];
        widen_span(p, words->addresses[i], words->addresses[i] + 4);
    }
    p->hart.is_watched = true;
    p->core->watchers |= tw_watcher_bit(p);
}

static tw_wait polling_wait(const tw_poller *poller) {
    return (tw_wait){.kind = TW_WAITS_POLLING, .object = poller->last_address, .found = poller->last_value};
}

static void set_anchor(tw_processor *p) {
    tw_poller *poller = &p->poller;
    poller->patience = p->hart.is_watched ? tw_min(2 * poller->patience, MOST_PATIENCE) : FIRST_PATIENCE;
    poller->anchor_pc = p->state.pc;
    poller->polls = 0;
    poller->words.count = 0;
    memcpy(poller->registers, p->hart.x, sizeof poller->registers);
    tw_watch_words(p, &poller->words);
}

/* False if there is no room. */
static bool add_word(tw_word_set *set, uint32_t address) {
    const uint32_t word = address & ~3U;
    for (uint32_t i = 0; i < set->count; ++i) {
        if (set->addresses[i] == word) {
            return true;
        }
    }
    if (set->count == TW_POLLED_WORDS) {
        return false;
    }
    set->addresses[set->count++] = word;
    return true;
}

void tw_poll_note_read(tw_processor *p, uint32_t address) {
    if (address >= TW_L1_BYTES) {
        widen_span(p, TW_L1_BYTES, UINT32_MAX);
        p->core->register_watchers[TW_ANY_REGISTER] |= tw_watcher_bit(p);
    } else if (add_word(&p->poller.words, address)) {
        widen_span(p, address & ~3U, (address & ~3U) + 4);
    } else {
        tw_poll_disarm(p);
    }
}

bool tw_poll(tw_processor *p, uint32_t address, uint32_t value) {
    const tw_chip *chip = tw_chip_of(p);
    tw_poller *poller = &p->poller;
    if (poller->progress_cycle != chip->progress_cycle) {
        poller->progress_cycle = chip->progress_cycle;
        poller->recent.count = 0;
    }
    if (address < TW_L1_BYTES) {
        add_word(&poller->recent, address);
    }
    poller->last_pc = p->state.pc;
    poller->last_address = address;
    poller->last_value = value;
    poller->last_cycle = p->state.cycle + 1;
    if (p->hart.is_watched && poller->anchor_pc == p->state.pc &&
        memcmp(poller->registers, p->hart.x, sizeof poller->registers) == 0) {
        return tw_block_on(p, polling_wait(poller));
    }
    if (!p->hart.is_watched || ++poller->polls == poller->patience) {
        set_anchor(p);
    }
    tw_poll_note_read(p, address);
    return true;
}

static uint32_t word_at(const tw_tensix_core *core, uint32_t address) {
    uint32_t word = 0;
    memcpy(&word, core->l1 + address, sizeof word);
    return word;
}

static bool is_satisfied(const tw_wait *wait) {
    return wait->kind == TW_WAITS_FOR_VALUE ? wait->found == wait->wanted : wait->found >= wait->wanted;
}

bool tw_await_word(tw_processor *p, tw_wait_kind kind, uint32_t address, uint32_t wanted) {
    tw_before_l1_access(tw_chip_of(p), p->core, address, 4, false);
    const tw_wait wait = {kind, address, wanted, word_at(p->core, address)};
    tw_poll_disarm(p);
    if (!is_satisfied(&wait)) {
        clear_span(p);
        widen_span(p, address, address + 4);
        p->core->watchers |= tw_watcher_bit(p);
        return tw_block_on(p, wait);
    }
    return true;
}

static bool overlaps(uint32_t word, uint32_t address, uint32_t bytes) {
    return word + 4 > address && word < address + bytes;
}

static bool polls_within(const tw_poller *poller, uint32_t address, uint32_t bytes) {
    for (uint32_t i = 0; i < poller->words.count; ++i) {
        if (overlaps(poller->words.addresses[i], address, bytes)) {
            return true;
        }
    }
    return false;
}

void tw_disturb_poller(tw_processor *p, uint64_t cycle, const tw_cause *cause) {
    const tw_front_end *front = tw_chip_of(p)->front;
    if (!p->blocked || p->state.wait.kind != TW_WAITS_POLLING) {
        tw_poll_disarm(p);
    } else if (!front->poll_ends_at) {
        tw_poll_disarm(p);
        tw_wake(p, cycle, *cause);
    } else if ((cycle = front->poll_ends_at(p, cycle)) != TW_NEVER) {
        tw_poll_disarm(p);
        tw_wake_at(p, cycle, *cause);
    }
}

static void wake_watcher(tw_processor *p, uint32_t address, uint32_t bytes, uint64_t cycle, const tw_cause *cause) {
    tw_wait *wait = &p->state.wait;
    tw_prefetch_poller(p);
    if (p->hart.is_watched) {
        if (polls_within(&p->poller, address, bytes)) {
            tw_disturb_poller(p, cycle, cause);
        }
        return;
    }
    tw_before_l1_access(tw_chip_of(p), p->core, wait->object, 4, false);
    wait->found = word_at(p->core, wait->object);
    if (is_satisfied(wait)) {
        p->core->watchers &= (uint8_t)~tw_watcher_bit(p);
        tw_wake(p, cycle, *cause);
    }
}

__attribute__((noinline)) void tw_wake_watchers_among(const tw_tensix_core *core, uint32_t watchers, uint32_t address,
                                                      uint32_t bytes, uint64_t cycle, const tw_cause *cause) {
    for (uint32_t left = watchers; left; left &= left - 1) {
        const tw_watched_span span = core->spans[__builtin_ctz(left)];
        if (address < span.end && address + bytes > span.first) {
            wake_watcher(core->processors[__builtin_ctz(left)], address, bytes, cycle, cause);
        }
    }
}

uint32_t tw_watched_limit(const tw_tensix_core *core) {
    uint32_t limit = 0;
    for (uint32_t left = core->watchers; left; left &= left - 1) {
        const tw_watched_span span = core->spans[__builtin_ctz(left)];
        limit = span.first < TW_L1_BYTES ? tw_max(limit, span.end) : limit;
    }
    return limit;
}

static bool is_running(const tw_processor *p) { return p->state.code && !p->state.finished && !p->blocked; }

bool tw_pollers_are_starved(tw_chip *chip) {
    if (chip->sim.blocks_out || chip->sim.outcome.instructions - chip->progress_instructions < STARVED_INSTRUCTIONS ||
        chip->sim.queue.now < chip->progress_cycle + STARVED_CYCLES) {
        return false;
    }
    const uint32_t processors = tw_chip_cores(chip->spec) * TW_PROCESSORS_PER_CORE;
    for (uint32_t id = 0; id < processors; ++id) {
        const tw_processor *p = tw_processor_at(chip, id);
        if (is_running(p) && p->poller.last_cycle + RECENT_POLL_CYCLES < p->state.cycle) {
            return false;
        }
    }
    for (uint32_t id = 0; id < processors; ++id) {
        tw_processor *p = tw_processor_at(chip, id);
        if (is_running(p)) {
            p->state.pc = p->poller.last_pc;
            p->poller.words = p->poller.recent;
            p->state.wait = polling_wait(&p->poller);
        }
    }
    return true;
}
