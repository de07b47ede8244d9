/* A Tensix core and its five processors, as the run loop schedules them.
 *
 * A processor runs ahead of the chip's clock until it needs something shared, and then waits in the event queue for the
 * clock to catch up. One that cannot go on blocks; whoever supplies what it lacks wakes it, and it tries again. */
#pragma once

#include <stdalign.h>

#include "chip/fetch.h"
#include "chip/work_queue.h"
#include "riscv/hart.h"
#include "sim/chip_view.h"

enum { TW_POLLED_WORDS = 32, TW_MAILBOX_DEPTH = 4 };

typedef struct tw_chip tw_chip;
typedef struct tw_tensix_core tw_tensix_core;

typedef struct {
    uint32_t count, addresses[TW_POLLED_WORDS];
} tw_word_set;

/* One turn of a polling loop is watched at a time: see polling.c. */
typedef struct {
    uint64_t last_cycle; /* 1 + that of the last poll, or 0 */
    uint32_t last_pc, last_address, last_value;
    uint32_t anchor_pc, polls, patience;
    tw_word_set words;  /* that the watched turn has read */
    tw_word_set recent; /* polled since `progress_cycle`, to name them if the loop is starved in mid-turn */
    uint64_t progress_cycle;
    uint32_t registers[32];
} tw_poller;

/* A front end embeds this in its own processor, which it allocates. What every turn needs comes first, where the run
 * loop prefetches it. */
typedef struct {
    alignas(TW_CACHE_LINE) tw_queued_event turn;
    tw_tensix_core *core;
    bool in_ecall, blocked;
    bool was_blocked; /* in this ecall */
    uint64_t blocked_since;
    union {
        tw_hart hart;
        tw_processor_state state; /* the hart's first member */
    };
    alignas(TW_CACHE_LINE) tw_fetched_code fetched;
    tw_poller poller;
} tw_processor;

typedef struct {
    uint32_t words[TW_MAILBOX_DEPTH];
    uint32_t written, read;
} tw_mailbox;

/* Holds every word that a watcher waits on, so that most writes need not look at the watcher itself. */
typedef struct {
    uint32_t first, end;
} tw_watched_span;

/* The CBs' counters change far more often than the registers below them. Any register may wake a poller that has read
 * one whose address was not kept. */
typedef enum { TW_LOWER_REGISTERS, TW_CB_REGISTERS, TW_ANY_REGISTER, TW_REGISTER_GROUPS } tw_register_group;

/* Around some bytes, with all that lies between them. A zeroed one is empty. */
typedef struct {
    uint32_t first, end;
} tw_hull;

static inline bool tw_meets_hull(tw_hull hull, uint32_t address, uint32_t bytes) {
    return address < hull.end && address + bytes > hull.first;
}

struct tw_tensix_core {
    alignas(TW_CACHE_LINE) uint8_t *l1;
    tw_work_queue *work; /* the front end's; NULL until it first needs one */
    uint8_t watchers;    /* a bit for each processor that waits on words of L1, or polls anything */
    uint8_t register_watchers[TW_REGISTER_GROUPS]; /* and for each that has read such since its watch began */
    uint8_t cb_waiters;                            /* and for each that the front end has blocked on a CB */
    uint8_t niu_waiters;                           /* and for each that may be waiting for an NIU to take its command */
    bool has_mail;
    uint32_t system_end;  /* the front end is told of each NoC write to L1 below this */
    uint32_t work_floor;  /* no record of `work` that is pending uses L1 below this */
    tw_hull lent;         /* the L1 that other cores' queued copies may use */
    uint32_t watched_end; /* no word of L1 from here on has been watched */
    tw_watched_span spans[TW_PROCESSORS_PER_CORE];
    tw_processor *processors[TW_PROCESSORS_PER_CORE];
    tw_cb_counters cbs[TW_CBS];
    tw_mailbox mailboxes[TW_PROCESSORS_PER_CORE][TW_PROCESSORS_PER_CORE]; /* by sender, then receiver */
    uint8_t gap[TW_CACHE_LINE]; /* without which all cores' first lines would share a few sets of the caches */
};

static inline tw_processor *tw_processor_of(tw_hart *hart) {
    return (tw_processor *)((char *)hart - offsetof(tw_processor, hart));
}

static inline tw_chip *tw_chip_of(const tw_processor *p) { return p->turn.context; }
static inline bool tw_is_compute(const tw_processor *p) { return p->state.kind >= TW_UNPACK; }
static inline bool tw_is_ahead(const tw_processor *p) { return p->state.cycle > p->hart.sim->queue.earliest; }

/* Brings the chip's clock up to the processor's. False if other events are due first. */
static inline bool tw_catch_up(const tw_processor *p) {
    if (tw_is_ahead(p)) {
        return false;
    }
    tw_event_queue_advance(&p->hart.sim->queue, p->state.cycle);
    return true;
}

static inline tw_cause tw_cause_of(const tw_processor *p) {
    return (tw_cause){.processor = p->state.id, .pc = p->state.pc, .cycle = p->state.cycle};
}

/* This and tw_block_on return false, which is what an operation that is not over returns. */
#define TW_RAISE(p, fault, ...) tw_sim_fault((p)->hart.sim, (p)->state.id, TW_FAULT_##fault, __VA_ARGS__)

/* The stall counts from `since`. */
static inline bool tw_block_since(tw_processor *p, tw_wait wait, uint64_t since) {
    p->blocked = p->was_blocked = true;
    p->blocked_since = since;
    p->state.wait = wait;
    return false;
}

static inline bool tw_waits_for(const tw_processor *p, tw_wait_kind kind, uint32_t object) {
    return p->blocked && p->state.wait.kind == kind && p->state.wait.object == object;
}

/* A processor may block while it is ahead. If the clock has yet to reach it, it never had to wait. */
static inline bool tw_has_waited(const tw_processor *p) { return p->hart.sim->queue.now >= p->state.cycle; }

/* The two halves of tw_wake, for a wait that holds up a unit for longer than its processor. */
static inline void tw_resume(tw_processor *p, uint64_t cycle) {
    p->was_blocked = tw_has_waited(p);
    p->state.cycle = p->was_blocked ? tw_max64(p->state.cycle, cycle) : p->state.cycle;
    p->blocked = false;
    p->state.wait.kind = TW_WAITS_FOR_NOTHING;
    tw_schedule(&p->hart.sim->queue, &p->turn, p->state.cycle);
}

static inline void tw_emit_stall(const tw_processor *p, tw_wait wait, uint64_t since, uint64_t cycle, tw_cause cause) {
    if (cycle > since) {
        TW_EMIT(p->hart.sim, STALL, &p->state, cycle, .stall = {wait, since, cause});
    }
}

static inline void tw_wake(tw_processor *p, uint64_t cycle, tw_cause cause) {
    if (tw_has_waited(p)) {
        tw_emit_stall(p, p->state.wait, p->blocked_since, cycle, cause);
    }
    tw_resume(p, cycle);
}

/* The same for a cause that may itself be ahead of the chip's clock. */
static inline void tw_wake_at(tw_processor *p, uint64_t cycle, tw_cause cause) {
    tw_emit_stall(p, p->state.wait, p->blocked_since, cycle, cause);
    p->state.cycle = tw_max64(p->state.cycle, cycle);
    tw_resume(p, cycle);
}
