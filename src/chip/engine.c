/* The loop of a launch: who runs when, and how it ends. */
#include <stdarg.h>
#include <stdio.h>

#include "chip/calls.h"
#include "chip/interpreter.h"
#include "chip/launch.h"
#include "chip/polling.h"

enum {
    QUANTUM_CYCLES = 1000,
    SOLITARY_CYCLES = 100000, /* with no call and no load from L1, after which nobody else's progress can matter */
    SOLITARY_QUANTUM_CYCLES = 1000000,
    ALARMS_BETWEEN_LOOKS = 1024,
    PREFETCHED_BYTES = 384
};

void tw_end(tw_chip *chip, tw_ending ending) {
    if (!chip->stopped) {
        chip->stopped = true;
        chip->outcome.ending = ending;
    }
}

void tw_chip_stop(tw_chip *chip) { tw_end(chip, TW_ENDED_BY_LISTENER); }

bool tw_raise(tw_chip *chip, const tw_processor *p, tw_fault fault, const char *format, ...) {
    if (!chip->stopped) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(chip->outcome.message, sizeof chip->outcome.message, format, arguments);
        va_end(arguments);
        chip->outcome.fault = fault;
        chip->outcome.processor = p->seen.id;
        tw_end(chip, TW_ENDED_BY_FAULT);
    }
    return false;
}

static bool is_interrupted(tw_chip *chip) {
    if (chip->launch.interrupted && *chip->launch.interrupted) {
        tw_end(chip, TW_ENDED_BY_INTERRUPT);
    }
    return chip->stopped;
}

static bool is_past_limit(tw_chip *chip, const tw_processor *p) {
    if (p->seen.cycle > chip->launch.cycle_limit && !chip->stopped) {
        chip->outcome.processor = p->seen.id;
        chip->outcome.cycles = chip->launch.cycle_limit;
        tw_end(chip, TW_ENDED_BY_CYCLE_LIMIT);
    }
    return chip->stopped;
}

/* Letting such a processor go on alone brings an endless loop to the limit once, not once for each core. */
static bool is_solitary(const tw_processor *p) {
    const uint64_t last_l1_load = p->l1_loads[(p->l1_load_count - 1) % 4];
    return p->seen.cycle > tw_max64(p->last_call_cycle, last_l1_load) + SOLITARY_CYCLES;
}

void tw_run_processor(tw_chip *chip, tw_alarm *alarm) {
    tw_processor *p = (tw_processor *)alarm;
    uint64_t until = p->seen.cycle + QUANTUM_CYCLES;
    while (!is_past_limit(chip, p)) {
        if (p->in_call && !tw_make_call(chip, p)) {
            return;
        }
        const tw_stop stop = chip->watcher ? tw_interpret_checked(chip, p, until) : tw_interpret(chip, p, until);
        p->in_call = stop == TW_STOPPED_AT_CALL;
        if (stop == TW_STOPPED_HALTED) {
            return;
        }
        if (stop == TW_STOPPED_IN_TIME) {
            tw_poll_disarm(p);
        }
        if (stop == TW_STOPPED_IN_TIME && is_solitary(p) && !is_interrupted(chip)) {
            until = p->seen.cycle + SOLITARY_QUANTUM_CYCLES;
        } else if (!p->in_call) {
            tw_agenda_set(&chip->agenda, alarm, p->seen.cycle);
            return;
        }
    }
}

/* Tiles stream through the cache between two rings of an alarm. What a ring reads first lies just after the alarm. */
static inline void prefetch_owner(const void *alarm) {
#pragma GCC unroll 8
    for (uintptr_t offset = 0; offset < PREFETCHED_BYTES; offset += TW_CACHE_LINE) {
        __builtin_prefetch((const void *)((uintptr_t)alarm + offset));  // NOLINT(performance-no-int-to-ptr)
    }
}

static void run_agenda(tw_chip *chip) {
    for (uint32_t rung = 1; !chip->stopped && chip->agenda.earliest != TW_NEVER; ++rung) {
        tw_alarm *alarm = tw_agenda_take(&chip->agenda);
        prefetch_owner(tw_agenda_peek(&chip->agenda));
        alarm->ring(chip, alarm);
        if (rung % ALARMS_BETWEEN_LOOKS == 0 && !is_interrupted(chip) && tw_pollers_are_starved(chip)) {
            tw_end(chip, TW_ENDED_BY_DEADLOCK);
        }
    }
    tw_end(chip, chip->unfinished ? TW_ENDED_BY_DEADLOCK : TW_ENDED_NORMALLY);
}

/* A job whose data took it outside what is modelled can only say so afterwards. */
static void finish_core(tw_chip *chip, tw_core_state *core) {
    if (!core->jobs) {
        return;
    }
    tw_jobs_finish(&chip->workers, core->jobs);
    const tw_late_refusal refusal = tw_tile_regs_take_refusal(core->jobs->regs);
    if (refusal.what && chip->outcome.ending == TW_ENDED_NORMALLY) {
        tw_processor *math = &core->processors[TW_MATH];
        math->seen.pc = refusal.pc;
        math->seen.depth = 0;
        chip->stopped = false;
        tw_raise(chip, math, TW_FAULT_NOT_MODELLED, "%s is not modelled", refusal.what);
    }
}

const tw_outcome *tw_chip_run(tw_chip *chip, const tw_launch *launch) {
    tw_prepare_launch(chip, launch);
    run_agenda(chip);
    for (uint32_t core = 0; core < tw_chip_cores(chip->spec); ++core) {
        finish_core(chip, &chip->cores[core]);
    }
    tw_workers_stop(&chip->workers);
    if (chip->outcome.ending != TW_ENDED_NORMALLY) {
        chip->outcome.cycles = tw_max64(chip->outcome.cycles, chip->agenda.now);
    }
    if (chip->blocks_out) { /* transfers that never ended */
        tw_pool_free(&chip->pool);
        chip->blocks_out = 0;
    }
    return &chip->outcome;
}
