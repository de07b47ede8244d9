/* Parking: processors that wait on words of L1 or on registers cost nothing until those change. */
#pragma once

#include "chip/settling.h"

/* A polling load, or a call that only looks, is about to happen. False if the processor has been parked instead. */
bool tw_poll(tw_processor *p, uint32_t address, uint32_t value);

/* While a turn is watched, every word that it reads is noted, and a change that it makes ends the watch. */
void tw_poll_note_read(tw_processor *p, uint32_t address);

/* Starts a watch, or renews it, with these words. They may be registers. */
void tw_watch_words(tw_processor *p, const tw_word_set *words);

static inline uint8_t tw_watcher_bit(const tw_processor *p) { return (uint8_t)(1U << p->state.kind); }

static inline void tw_poll_disarm(tw_processor *p) {
    if (p->hart.is_watched) {
        p->hart.is_watched = false;
        p->core->watchers &= (uint8_t)~tw_watcher_bit(p);
    }
}

/* Waits, as TW_WAITS_FOR_VALUE or TW_WAITS_FOR_AT_LEAST, on an aligned word of L1. False if the processor blocks. */
bool tw_await_word(tw_processor *p, tw_wait_kind kind, uint32_t address, uint32_t wanted);

static inline tw_register_group tw_group_of_register(uint32_t address) {
    return address < TW_CB_REGISTERS_BASE ? TW_LOWER_REGISTERS : TW_CB_REGISTERS;
}

/* The parts of the two below that few writes come to. */
void tw_wake_watchers_among(const tw_tensix_core *core, uint32_t watchers, uint32_t address, uint32_t bytes,
                            uint64_t cycle, const tw_cause *cause);
void tw_disturb_poller(tw_processor *p, uint64_t cycle, const tw_cause *cause);

/* Wakes the processors that watch these bytes of L1, or these registers of one group, which have been written. */
static inline void tw_wake_watchers(tw_tensix_core *core, uint32_t address, uint32_t bytes, uint64_t cycle,
                                    const tw_cause *cause) {
    const uint32_t near = address >= TW_L1_BYTES        ? core->register_watchers[tw_group_of_register(address)]
                          : address < core->watched_end ? ~0U
                                                        : 0;
    if (core->watchers & near) {
        tw_wake_watchers_among(core, core->watchers & near, address, bytes, cycle, cause);
    }
}

/* And those that poll a register whose address was not kept. */
static inline void tw_wake_register_pollers(tw_tensix_core *core, uint64_t cycle, const tw_cause *cause) {
    for (uint32_t left = core->watchers & core->register_watchers[TW_ANY_REGISTER]; left; left &= left - 1) {
        tw_disturb_poller(core->processors[__builtin_ctz(left)], cycle, cause);
    }
}

/* An address above every word of L1 that is watched on a core. */
uint32_t tw_watched_limit(const tw_tensix_core *core);

/* Whether only pollers are left that never repeat their state, and nothing has changed for long. Marks them if so. */
bool tw_pollers_are_starved(tw_chip *chip);
