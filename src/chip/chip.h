/* The chip: Tensix cores with their L1, the NoC and DRAM, and the loop that runs them.
 *
 * It is hardware only. What an instruction outside the hart means, and how a launch starts and ends, is the front
 * end's affair. */
#pragma once

#include <signal.h>

#include "chip/copies.h"
#include "chip/processor.h"
#include "noc/noc.h"
#include "sim/launch_info.h"
#include "tile/job.h"

/* The tiles of Dest that math or pack now addresses. */
typedef struct {
    uint32_t first, count;
} tw_dest_window;

/* What the chip asks of its front end. */
typedef struct {
    /* Goes on with the ecall at which the hart halted. False if the processor is now scheduled, blocked or
     * finished. */
    bool (*finish_ecall)(tw_processor *p);
    /* When the unit that a processor drives has done its queued work; 0 if it drives none. */
    uint64_t (*unit_free)(const tw_processor *p);
    /* A CB's counter has changed on a core that has `cb_waiters`. */
    void (*cb_changed)(tw_tensix_core *core, uint32_t cb, uint64_t cycle, tw_cause cause);
    void (*niu_counted)(tw_chip *chip, const tw_noc_command *command);
    void (*system_written)(tw_tensix_core *core, uint32_t address, uint32_t bytes, tw_cause cause);
    /* What a parked processor polls is written at `cycle`. Gives the cycle at which to wake it, or TW_NEVER if its loop
     * would only go round again. May be NULL. */
    uint64_t (*poll_ends_at)(tw_processor *p, uint64_t cycle);
    /* What a turn will need, beyond the start of its processor. May be NULL, for turns that use too little to gain. */
    void (*prefetch_turn)(const tw_processor *p);

    /* For listeners and inspection. NULL if the core has no compute kernel, or the front end does not keep whole tiles.
     */
    tw_tile_regs *(*tile_regs)(tw_tensix_core *core);
    tw_dest_window (*dest_window)(const tw_processor *p);
} tw_front_end;

struct tw_chip {
    tw_chip_view view; /* first, so that its functions find the chip */
    const tw_chip_spec *spec;
    const tw_front_end *front;
    tw_simd simd;
    const volatile sig_atomic_t *interrupted; /* stops the run when it turns non-zero; may be NULL */
    uint8_t *l1;
    uint64_t progress_cycle, progress_instructions; /* see tw_note_progress */
    uint32_t events_run;
    struct {
        const void *first;
        size_t stride;
    } tallies; /* where a listener counts each processor's time; only to be prefetched */
    tw_host_threads threads;
    tw_sim sim;
    tw_noc noc;
    tw_remote_users remote_users;
    tw_tensix_core cores[TW_MAX_TENSIX_CORES];
};

typedef struct {
    const tw_chip_spec *spec;
    tw_simd simd;
    uint32_t threads; /* host threads that do tile arithmetic, the caller's included */
} tw_chip_options;

/* A front end must then set `front`, `view.cb_pointers` and each core's `processors`. */
tw_status tw_chip_create(const tw_chip_options *options, tw_chip **chip, tw_error *error);
void tw_chip_destroy(tw_chip *chip);

/* Goes back to cycle 0, with no listener, no packet and no processor running. L1 and DRAM keep their bytes. */
void tw_chip_reset(tw_chip *chip, uint64_t cycle_limit, uint64_t seed);

/* Clears a processor and schedules its first turn. The caller then gives it its code, RAM and registers. */
void tw_processor_start(tw_chip *chip, uint32_t id, const tw_hart_env *env, uint32_t pc, uint64_t cycle);

/* Stops a processor where it is. Only tw_processor_start makes it run again. */
void tw_processor_halt(tw_processor *p);

typedef enum {
    TW_CHIP_RAN,    /* to the cycle, and has more to do */
    TW_CHIP_IDLE,   /* nothing can run, or only pollers that nothing will satisfy; whether that is a deadlock is for the
                       front end to say */
    TW_CHIP_FAULTED /* or was stopped otherwise: see `sim.outcome` */
} tw_chip_status;

/* Runs every event that is due by `cycle`. Where it pauses changes nothing in what follows. */
tw_chip_status tw_chip_run_until(tw_chip *chip, uint64_t cycle);

/* Finishes all that is deferred. */
void tw_chip_finish_work(tw_chip *chip);
/* The same, and lets the host threads rest. */
void tw_chip_settle_all(tw_chip *chip);
/* Finishes one core's, and gives its tile registers if the front end has any. */
tw_tile_regs *tw_chip_settle(tw_chip *chip, uint32_t core);

static inline tw_processor *tw_processor_at(const tw_chip *chip, uint32_t id) {
    return chip->cores[tw_core_of(id)].processors[tw_kind_of(id)];
}

static inline bool tw_block_on(tw_processor *p, tw_wait wait) {
    return tw_block_since(p, wait, tw_max64(p->state.cycle, tw_chip_of(p)->front->unit_free(p)));
}

/* False if a data-movement processor blocks, until its NIU takes another command. */
static inline bool tw_await_niu(tw_processor *p, uint32_t noc, bool is_multicast) {
    if (tw_noc_accepts(&tw_chip_of(p)->noc, p->state.core, noc, is_multicast)) {
        return true;
    }
    p->core->niu_waiters |= (uint8_t)(1U << p->state.kind);
    return tw_block_since(p, (tw_wait){.kind = TW_WAITS_FOR_NIU, .object = noc}, p->state.cycle);
}

/* Whether the run is over, which it is once a processor has passed the cycle limit. */
static inline bool tw_is_past_limit(const tw_processor *p) {
    tw_sim *sim = p->hart.sim;
    if (p->state.cycle > sim->cycle_limit && !sim->stopped) {
        sim->outcome.processor = p->state.id;
        sim->outcome.cycles = sim->cycle_limit;
        tw_sim_stop(sim, TW_ENDED_BY_CYCLE_LIMIT);
    }
    return sim->stopped;
}

/* A processor has done something that could end another's wait, so no polling loop is starved yet. */
static inline void tw_note_progress(tw_chip *chip) {
    chip->progress_cycle = chip->sim.queue.now;
    chip->progress_instructions = chip->sim.outcome.instructions;
}
