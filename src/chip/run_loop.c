/* The run loop: which processor runs when, and for how long. */
#include <string.h>

#include "chip/polling.h"

enum {
    QUANTUM_CYCLES = 1000,
    SOLITARY_CYCLES = 100000, /* with no visible call and no L1 load, after which nobody else's progress can matter */
    SOLITARY_QUANTUM_CYCLES = 1000000,
    EVENTS_BETWEEN_CHECKS = 1024,
    PREFETCHED_BYTES = 192
};

static bool is_interrupted(tw_chip *chip) {
    if (chip->interrupted && *chip->interrupted) {
        tw_sim_stop(&chip->sim, TW_ENDED_BY_INTERRUPT);
    }
    return chip->sim.stopped;
}

/* Letting such a processor go on alone brings an endless loop to the limit once, not once for each core. */
static bool is_solitary(const tw_processor *p) {
    const tw_l1_port *l1 = &p->hart.l1;
    return p->state.cycle >
           tw_max64(p->hart.last_contact_cycle, l1->load_ends[(l1->load_count - 1) % 4]) + SOLITARY_CYCLES;
}

static void run_turn(void *context, tw_queued_event *event) {
    tw_chip *chip = context;
    tw_processor *p = (tw_processor *)event;
    if (chip->front->prefetch_turn) {
        chip->front->prefetch_turn(p);
    }
    uint64_t until = p->state.cycle + QUANTUM_CYCLES;
    while (!tw_is_past_limit(p) && (!p->in_ecall || chip->front->finish_ecall(p))) {
        const tw_stop stop = tw_run_hart(&p->hart, until);
        if (stop == TW_STOPPED_HALTED) {
            return;
        }
        if (stop == TW_STOPPED_IN_TIME) {
            tw_poll_disarm(p);
        }
        if (stop != TW_STOPPED_IN_TIME || !is_solitary(p) || is_interrupted(chip)) {
            tw_schedule(&chip->sim.queue, event, p->state.cycle);
            return;
        }
        until = p->state.cycle + SOLITARY_QUANTUM_CYCLES;
    }
}

void tw_processor_start(tw_chip *chip, uint32_t id, const tw_hart_env *env, uint32_t pc, uint64_t cycle) {
    tw_processor *p = tw_processor_at(chip, id);
    const tw_private_ram ram = p->hart.ram;
    memset(p, 0, sizeof *p);
    p->turn.callback = run_turn;
    p->turn.context = chip;
    p->core = &chip->cores[tw_core_of(id)];
    p->state = (tw_processor_state){
        .id = id, .core = tw_core_of(id), .kind = tw_kind_of(id), .pc = pc, .cycle = cycle, .registers = p->hart.x};
    p->hart.env = env;
    p->hart.sim = &chip->sim;
    p->hart.ram = ram;
    tw_schedule(&chip->sim.queue, &p->turn, cycle);
}

void tw_processor_halt(tw_processor *p) {
    if (!p->blocked) {
        tw_unschedule(&p->hart.sim->queue, &p->turn);
    }
    tw_poll_disarm(p);
    p->blocked = true;
    p->state.wait.kind = TW_WAITS_FOR_NOTHING;
}

/* An event's owner has left the cache since its last. What a callback reads first follows its event. */
static inline void run_event(tw_chip *chip, tw_queued_event *event, const void *next) {
    tw_prefetch_lines(next, PREFETCHED_BYTES);
    event->callback(event->context, event);
    ++chip->events_run;
}

static bool is_check_due(const tw_chip *chip) { return chip->events_run % EVENTS_BETWEEN_CHECKS == 0; }

/* Runs the events of the earliest cycle, or at least one of them. Until the last, the clock stands still. */
static inline void run_cycle(tw_chip *chip) {
    tw_event_queue *queue = &chip->sim.queue;
    tw_wheel_slot *slot = tw_event_queue_turn(queue);
    const uint64_t now = queue->now;
    while (tw_slot_has_several(slot)) {
        tw_queued_event *event = tw_event_queue_take(queue, slot);
        run_event(chip, event, slot->first);
        if (is_check_due(chip) || chip->sim.stopped || queue->earliest != now /* the rest were unscheduled */) {
            return;
        }
    }
    tw_queued_event *event = tw_event_queue_take(queue, slot);
    run_event(chip, event, tw_event_queue_peek(queue));
}

tw_chip_status tw_chip_run_until(tw_chip *chip, uint64_t cycle) {
    tw_sim *sim = &chip->sim;
    const uint64_t last = tw_min64(cycle, TW_NEVER - 1);
    while (!sim->stopped && sim->queue.earliest <= last) {
        run_cycle(chip);
        if (is_check_due(chip) && !is_interrupted(chip) && tw_pollers_are_starved(chip)) {
            return TW_CHIP_IDLE;
        }
    }
    return sim->stopped ? TW_CHIP_FAULTED : sim->queue.earliest == TW_NEVER ? TW_CHIP_IDLE : TW_CHIP_RAN;
}
