/* The chip's state, and the services that its parts share. Nothing outside src/chip sees this.
 *
 * A processor runs ahead of the chip's clock until it needs something shared, and then waits on the agenda for the
 * clock to catch up. A call that cannot go on blocks its processor; whoever supplies what it lacks wakes it, and the
 * call is tried again. */
#pragma once

#include "base/numbers.h"
#include "chip/agenda.h"
#include "chip/compute.h"
#include "chip/decode.h"
#include "chip/jobs.h"
#include "chip/network.h"
#include "chip/pool.h"
#include "chip/state.h"
#include "spec/costs.h"

enum {
    TW_PRIVATE_BYTES = TW_FIRMWARE_BYTES + TW_DATA_MOVEMENT_RAM_BYTES,
    TW_TAG_CHUNK_BYTES = 256,
    TW_POLLED_WORDS = 32,
    TW_MAILBOX_DEPTH = 4
};

typedef struct {
    uint32_t addresses[TW_POLLED_WORDS], count;
} tw_word_set;

/* One turn of a polling loop is watched at a time: see polling.c. */
typedef struct {
    bool polls_cbs;
    uint32_t anchor_pc, polls, patience;
    uint32_t registers[32];
    tw_word_set words;  /* that the watched turn has read */
    tw_word_set recent; /* polled since `progress_cycle`, to name them if the loop is starved in mid-turn */
    uint64_t progress_cycle;
    uint32_t last_pc, last_address, last_value;
    uint64_t last_cycle; /* 1 + that of the last poll, or 0 */
} tw_poller;

/* Packets for each tw_noc_milestone. As on the card, a wait ends when the two counts are equal. */
typedef struct {
    uint32_t expected[TW_NOC_MILESTONES], reached[TW_NOC_MILESTONES];
    uint32_t unanswered[TW_NOC_TRANSACTIONS], unsent[TW_NOC_TRANSACTIONS];
} tw_noc_counters;

typedef struct tw_core_state tw_core_state;

/* What every turn needs comes first, where the engine prefetches it. */
typedef struct {
    alignas(TW_CACHE_LINE) tw_alarm alarm;
    tw_core_state *core;
    const tw_instruction *code;
    bool in_call, announced, blocked;
    bool was_blocked; /* in this call */
    bool used_lanes;  /* in this launch */
    bool is_watched;  /* a turn of its polling loop is */
    uint32_t private_bytes, stack_floor;
    tw_call call, last_call;
    uint64_t last_call_cycle, last_update_cycle, blocked_since;
    uint64_t all_ready; /* the latest of `ready` */
    uint32_t x[TW_REGISTER_SLOTS];
    tw_processor_state seen;
    uint64_t ready[TW_REGISTER_SLOTS]; /* when a load or a multiply delivers */
    uint64_t l1_loads[4];              /* when the last four began */
    uint32_t l1_load_count;
    uint32_t store_block;
    uint32_t unit_operations;
    uint32_t free_lanes_calls;
    uint64_t unit_starts[TW_COST_OPERATIONS_AHEAD]; /* of the last few */
    uint64_t next_read_cycle;
    uint64_t stores_done_quarters;
    tw_lanes_context lanes_context;
    tw_lanes_run_event lanes_run;
    tw_poller poller;
    tw_noc_counters noc[TW_NOCS];
    tw_tag tags[TW_REGISTER_SLOTS];
    struct tw_lanes *lanes; /* NULL until it first runs hand-written vector code */
    tw_tag *private_tags;   /* one for each word; only the checked interpreter has them */
    uint64_t tagged_chunks; /* a bit for each TW_TAG_CHUNK_BYTES of private RAM that may have a tag */
    union {
        tw_firmware firmware;
        uint8_t private_ram[TW_PRIVATE_BYTES];
    };
} tw_processor;

typedef struct {
    uint32_t letters[TW_MAILBOX_DEPTH];
    uint32_t written, read;
} tw_mailbox;

struct tw_core_state {
    uint8_t *l1;
    tw_job_queue *jobs; /* NULL until the core first computes */
    const tw_core_setup *setup;
    uint8_t watchers; /* a bit for each processor that waits on words of L1, or polls them */
    uint8_t cb_waiters;
    tw_xy router;
    tw_cb_counters cbs[TW_CBS];
    tw_compute compute;
    bool has_mail;
    tw_mailbox mailboxes[TW_PROCESSORS_PER_CORE][TW_PROCESSORS_PER_CORE]; /* by sender, then receiver */
    tw_processor processors[TW_PROCESSORS_PER_CORE];
};

typedef struct {
    uint8_t *bytes;
    size_t mapped;
} tw_dram_bank;

struct tw_chip {
    const tw_chip_spec *spec;
    tw_simd simd;
    uint8_t *l1;
    tw_core_state *cores;
    tw_dram_bank banks[TW_MAX_DRAM_BANKS];
    tw_firmware firmware; /* the part that all processors share */
    tw_workers workers;

    tw_launch launch;
    tw_outcome outcome;
    bool stopped;
    uint32_t unfinished;
    uint32_t heard_kinds;
    uint64_t heard_calls;
    tw_listener *watcher;
    uint64_t random;
    uint64_t progress_cycle, progress_instructions; /* when a call last changed anything */
    uint64_t transfers;
    tw_pool pool;
    uint32_t blocks_out; /* of the pool */
    tw_agenda agenda;
    tw_network network;
};

static inline tw_processor *tw_processor_at(const tw_chip *chip, uint32_t id) {
    return &chip->cores[id / TW_PROCESSORS_PER_CORE].processors[id % TW_PROCESSORS_PER_CORE];
}

static inline bool tw_is_compute(const tw_processor *p) { return p->seen.kind >= TW_UNPACK; }
static inline const uint32_t *tw_arguments(const tw_processor *p) { return &p->x[TW_A0]; }
static inline bool tw_is_ahead(const tw_chip *chip, const tw_processor *p) {
    return p->seen.cycle > chip->agenda.earliest;
}

static inline tw_cause tw_cause_of(const tw_processor *p) {
    return (tw_cause){.processor = p->seen.id, .pc = p->seen.pc, .cycle = p->seen.cycle};
}

static inline bool tw_is_heard(const tw_chip *chip, tw_event_kind kind) { return chip->heard_kinds >> kind & 1; }

static inline void tw_emit(tw_chip *chip, const tw_event *event) {
    const bool is_call = event->kind == TW_EVENT_CALL || event->kind == TW_EVENT_RETURN;
    for (uint32_t i = 0; i < chip->launch.listener_count; ++i) {
        tw_listener *listener = chip->launch.listeners[i];
        if ((listener->kinds >> event->kind & 1) && (!is_call || (listener->calls >> event->call.number & 1))) {
            listener->hear(listener, event);
        }
    }
}

/* Only the first ending of a launch counts. */
void tw_end(tw_chip *chip, tw_ending ending);

/* A block of the pool. Gives NULL, and ends the launch, if there is no memory. */
static inline void *tw_take_block(tw_chip *chip, uint32_t bytes) {
    void *block = tw_pool_take(&chip->pool, bytes);
    if (!block) {
        tw_end(chip, TW_ENDED_OUT_OF_MEMORY);
    }
    ++chip->blocks_out;
    return block;
}

static inline void tw_give_block(tw_chip *chip, void *block, uint32_t bytes) {
    --chip->blocks_out;
    tw_pool_give(&chip->pool, block, bytes);
}

static inline uint64_t tw_unit_free(const tw_processor *p) {
    const tw_compute *compute = &p->core->compute;
    if (p->seen.kind == TW_UNPACK) {
        return tw_max64(compute->src[TW_SRC_A].unpacker_free, compute->src[TW_SRC_B].unpacker_free);
    }
    return p->seen.kind == TW_MATH ? compute->math_free : p->seen.kind == TW_PACK ? compute->pack_free : 0;
}

/* tw_raise and tw_block return false, which is what a call that is not over returns. */
bool tw_raise(tw_chip *chip, const tw_processor *p, tw_fault fault, const char *format, ...)
    __attribute__((format(printf, 4, 5), cold));

static inline bool tw_block(tw_processor *p, tw_wait wait) {
    p->blocked = p->was_blocked = true;
    p->blocked_since = tw_max64(p->seen.cycle, tw_unit_free(p));
    p->seen.wait = wait;
    return false;
}

static inline bool tw_waits_for(const tw_processor *p, tw_wait_kind kind, uint32_t object) {
    return p->blocked && p->seen.wait.kind == kind && p->seen.wait.object == object;
}

/* A processor may block while it is ahead. If the clock has yet to reach it, it never had to wait. */
static inline bool tw_has_waited(const tw_chip *chip, const tw_processor *p) {
    return chip->agenda.now >= p->seen.cycle;
}

/* The two halves of tw_wake, for a wait that holds up a unit for longer than its processor. */
static inline void tw_resume(tw_chip *chip, tw_processor *p, uint64_t cycle) {
    p->was_blocked = tw_has_waited(chip, p);
    p->seen.cycle = p->was_blocked ? tw_max64(p->seen.cycle, cycle) : p->seen.cycle;
    p->blocked = false;
    p->seen.wait.kind = TW_WAITS_FOR_NOTHING;
    tw_agenda_set(&chip->agenda, &p->alarm, p->seen.cycle);
}

static inline void tw_announce_stall(tw_chip *chip, const tw_processor *p, tw_wait wait, uint64_t since, uint64_t cycle,
                                     tw_cause cause) {
    if (cycle > since && tw_is_heard(chip, TW_EVENT_STALL)) {
        tw_emit(chip, &(tw_event){TW_EVENT_STALL, &p->seen, cycle, .stall = {wait, since, cause}});
    }
}

static inline void tw_wake(tw_chip *chip, tw_processor *p, uint64_t cycle, tw_cause cause) {
    if (tw_has_waited(chip, p)) {
        tw_announce_stall(chip, p, p->seen.wait, p->blocked_since, cycle, cause);
    }
    tw_resume(chip, p, cycle);
}

/* With a seed, a random delay that is mostly short and now and then near `most`. Without one, 0. */
static inline uint32_t tw_jitter(tw_chip *chip, uint32_t most) {
    if (!chip->launch.seed) {
        return 0;
    }
    const uint64_t random = tw_random(&chip->random);
    return (uint32_t)(random >> 32) % (most + 1) >> (random & 15);
}

/* The ring of a processor's alarm. */
void tw_run_processor(tw_chip *chip, tw_alarm *alarm);
