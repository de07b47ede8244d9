#include "front/hw/prefetch.h"

#include "chip/prefetch.h"

/* Within so many events, a coprocessor stays in this computer's cache. */
enum { FRESH_EVENTS = 32 };

/* The run loop has asked for the lines up to the hart's `env`. */
static inline __attribute__((always_inline)) void prefetch_processor(const tw_chip *chip, const tw_processor *p) {
    const tw_private_ram *ram = &p->hart.ram;
    tw_prefetch_lines(&p->hart.env, offsetof(tw_hart, tags) - offsetof(tw_hart, env));
    tw_prefetch_lines(&p->fetched, sizeof p->fetched);
    tw_prefetch_lines(p + 1, TW_FRONT_ENDS_BYTES);
    __builtin_prefetch(p->core);
    tw_prefetch_tally(chip, p->state.id);
    const uint32_t stack = tw_min(p->hart.x[TW_SP] - ram->window.first, ram->window.bytes);
    __builtin_prefetch(ram->bytes + stack);
    if (chip->sim.watcher) {
        tw_prefetch_lines(p->hart.tags, sizeof p->hart.tags);
        __builtin_prefetch(&p->hart.streaks);
        __builtin_prefetch(&ram->tags[stack / 4]);
    }
}

/* Kernels number their CBs from 0. */
static inline __attribute__((always_inline)) void prefetch_first_cbs(const tw_hw_core *core) {
    const tw_streams *streams = &core->registers.streams;
    __builtin_prefetch(streams->counters);
    __builtin_prefetch(streams->space);
    __builtin_prefetch(core->events.counts);
    tw_prefetch_lines(core->events.count_causes, 2 * (size_t)TW_CACHE_LINE);
    __builtin_prefetch(&streams->history[streams->changes % TW_STREAM_HISTORY]);
}

/* Of the NoC that it has by default. */
static inline __attribute__((always_inline)) void prefetch_niu(tw_chip *chip, const tw_hw_core *core, uint32_t noc) {
    const tw_niu_registers *niu = &core->registers.nius[noc];
    tw_prefetch_lines(niu->commands, 2 * sizeof *niu->commands);
    __builtin_prefetch(niu->issued);
    __builtin_prefetch(&chip->noc.counters[core->index][0][noc]);
    __builtin_prefetch(tw_niu_at(&chip->noc.network, noc, chip->noc.routers[core->index]));
}

/* One thread's instructions set off those that wait in the others. */
static inline __attribute__((always_inline)) void prefetch_threads(const tw_chip *chip, const tw_hw_core *core) {
    for (tw_processor_kind kind = TW_UNPACK; kind <= TW_PACK; ++kind) {
        tw_prefetch_follower(core, kind);
        tw_prefetch_tally(chip, tw_processor_on(core->index, kind));
        __builtin_prefetch(&core->processors[kind].base.state);
        __builtin_prefetch(&core->processors[kind].waiter);
    }
    tw_prefetch_lines(&core->backlog.held[0][TW_UNPACK], TW_TENSIX_THREADS * sizeof(tw_deed));
    __builtin_prefetch(&core->base->work->known_done);
    tw_coprocessor_prefetch(core->coprocessor);
}

static inline __attribute__((always_inline)) void prefetch_checked(const tw_hw_core *core, tw_processor_kind kind) {
    const tw_follower *f = &core->events.followers[kind];
    tw_prefetch_lines(&f->last_call, offsetof(tw_follower, hold) - offsetof(tw_follower, last_call));
    tw_prefetch_lines(&core->backlog.cbs[kind], 2 * (size_t)TW_CACHE_LINE);
    __builtin_prefetch(core->backlog.cbs[kind].guesses);
    __builtin_prefetch(&core->events.unpacks);
}

void tw_prefetch_core(const tw_processor *p) {
    tw_chip *chip = tw_chip_of(p);
    prefetch_processor(chip, p);
    tw_hw_core *core = tw_hw_of(p)->core;
    tw_prefetch_follower(core, p->state.kind);
    if (!tw_is_compute(p)) {
        prefetch_niu(chip, core, p->state.kind == TW_BRISC);
    } else if (core->coprocessor && chip->events_run - core->prefetched_at > FRESH_EVENTS) {
        core->prefetched_at = chip->events_run;
        prefetch_threads(chip, core);
    }
    prefetch_first_cbs(core);
    if (chip->sim.watcher) {
        prefetch_checked(core, p->state.kind);
    }
}
