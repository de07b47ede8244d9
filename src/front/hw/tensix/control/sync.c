/* The sync unit: semaphores, mutexes, and the waits that a thread's gate latches. */
#include "front/hw/tensix/units/banks.h"

enum { LARGEST_VALUE = 15, WHILE_ZERO = 1, WHILE_FULL = 2 };

/* STALLWAIT's conditions, beyond those that have the number of their tw_unit. */
enum { UNTIL_FREE = 5, UNTIL_VALID = 7, MOVER_IDLE = 9, VECTOR_IDLE = 11, CONFIG_IDLE = 12, DEFAULT_CONDITIONS = 0xF };

/* ---- Semaphores ---- */

static void set_value(tw_coprocessor *c, tw_semaphore *semaphore, uint32_t value, uint64_t cycle) {
    const uint32_t slot = semaphore->changes++ % TW_SEMAPHORE_HISTORY;
    delay_until(&semaphore->known_from, semaphore->changed_at[slot]);
    delay_until(&semaphore->settled_at, cycle);
    semaphore->changed_at[slot] = cycle;
    semaphore->changed_by[slot] = (int8_t)(value - semaphore->value);
    semaphore->value = value;
    note_change(c, 1U << (semaphore - c->semaphores), cycle);
    tw_recheck_waits(c);
}

void tw_semaphore_step(tw_coprocessor *c, tw_semaphore *semaphore, bool posts, uint64_t cycle) {
    if (semaphore->value != (posts ? LARGEST_VALUE : 0)) {
        tw_note_semaphore_step(c, semaphore, posts);
        set_value(c, semaphore, posts ? semaphore->value + 1 : semaphore->value - 1, cycle);
    }
}

tw_tensix_reply tw_semaphore_read(const tw_semaphore *semaphore, uint64_t cycle) {
    tw_tensix_reply reply = {TW_TENSIX_DONE, 0, tw_max64(cycle, semaphore->known_from), TW_TENSIX_NEVER};
    int32_t value = (int32_t)semaphore->value;
    for (size_t i = 0; reply.cycle < semaphore->settled_at && i < TW_SEMAPHORE_HISTORY; i++) {
        const uint64_t changed_at = semaphore->changed_at[i];
        if (changed_at > reply.cycle) {
            value -= semaphore->changed_by[i];
            reply.changes_at = changed_at < reply.changes_at ? changed_at : reply.changes_at;
        }
    }
    reply.value = value < 0 ? 0 : value > LARGEST_VALUE ? LARGEST_VALUE : (uint32_t)value;
    return reply;
}

static uint32_t chosen_semaphores(uint32_t instruction) { return bits_at(instruction, 2, TW_SEMAPHORES); }

bool tw_issue_semaphores(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    for (uint32_t left = chosen_semaphores(instruction); left; left &= left - 1) {
        tw_semaphore *semaphore = &c->semaphores[__builtin_ctz(left)];
        if (opcode_of(instruction) == TW_OP_SEMINIT) {
            semaphore->max = bits_at(instruction, 20, 4);
            set_value(c, semaphore, bits_at(instruction, 16, 4), thread->cycle + 1);
        } else {
            tw_semaphore_step(c, semaphore, opcode_of(instruction) == TW_OP_SEMPOST, thread->cycle + 1);
        }
    }
    return true;
}

/* ---- Mutexes ---- */

bool tw_issue_mutex(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    const uint32_t index = bits_at(instruction, 0, 16);
    if (index == 1 || index >= TW_MUTEXES) {
        return tw_refuse(c, "there is no mutex %u, so the card would wait for ever", index);
    }
    tw_mutex *mutex = &c->mutexes[index];
    if (opcode_of(instruction) == TW_OP_ATRELM) {
        if (mutex->holder == thread) {
            mutex->holder = NULL;
            mutex->released_at = thread->cycle + 1;
            tw_recheck_waits(c);
        }
        return true;
    }
    if (mutex->holder) {
        return mutex->holder == thread || stall(thread, (tw_tensix_need){.kind = TW_NEEDS_MUTEX});
    }
    /* The last holder may have run ahead, and then was not in the way. */
    if (thread->cycle >= mutex->taken_at) {
        delay_until(&thread->cycle, mutex->released_at);
    }
    *mutex = (tw_mutex){thread, thread->cycle, 0};
    return true;
}

/* ---- The wait gate ---- */

static bool keeps_waiting(const tw_semaphore *semaphore, uint32_t value, uint32_t instruction) {
    return (instruction & WHILE_ZERO && !value) || (instruction & WHILE_FULL && value >= semaphore->max);
}

/* The first semaphore that holds up a SEMWAIT, or NULL. */
static const tw_semaphore *unmet_semaphore(const tw_coprocessor *c, uint32_t instruction) {
    for (uint32_t left = chosen_semaphores(instruction); left; left &= left - 1) {
        const tw_semaphore *semaphore = &c->semaphores[__builtin_ctz(left)];
        if (keeps_waiting(semaphore, semaphore->value, instruction)) {
            return semaphore;
        }
    }
    return NULL;
}

static const tw_bank *bank_of_condition(const tw_coprocessor *c, uint32_t condition) {
    const tw_source *source = &c->sources[(condition - UNTIL_FREE) % 2];
    return &source->banks[condition < UNTIL_VALID ? source->unpack_bank : source->matrix_bank];
}

static uint32_t bank_conditions(uint32_t instruction) { return instruction & 0xFU << UNTIL_FREE; }

/* The first condition on a bank that holds up a STALLWAIT, or 0. */
static uint32_t unmet_condition(const tw_coprocessor *c, uint32_t instruction) {
    for (uint32_t left = bank_conditions(instruction); left; left &= left - 1) {
        const uint32_t condition = (uint32_t)__builtin_ctz(left);
        if (bank_of_condition(c, condition)->is_valid != (condition >= UNTIL_VALID)) {
            return condition;
        }
    }
    return 0;
}

/* If the gate's condition is now met, finds the cycle at which it came to be. */
static void try_to_open(tw_coprocessor *c, tw_thread *thread) {
    tw_gate *gate = &thread->gate;
    const uint32_t instruction = gate->instruction;
    if (opcode_of(instruction) == TW_OP_SEMWAIT) {
        if (unmet_semaphore(c, instruction)) {
            return;
        }
        for (uint32_t left = chosen_semaphores(instruction); left; left &= left - 1) {
            const tw_semaphore *semaphore = &c->semaphores[__builtin_ctz(left)];
            const uint64_t since = gate->opens_at;
            tw_tensix_reply seen = tw_semaphore_read(semaphore, since);
            while (keeps_waiting(semaphore, seen.value, instruction)) {
                seen = tw_semaphore_read(semaphore, seen.changes_at);
            }
            gate->opens_at = seen.cycle;
            if (instruction & (WHILE_ZERO | WHILE_FULL)) {
                tw_note_semaphore_wait(c, thread, semaphore, instruction & WHILE_ZERO, since);
            }
        }
    } else {
        if (unmet_condition(c, instruction)) {
            return;
        }
        for (uint32_t left = bank_conditions(instruction); left; left &= left - 1) {
            delay_until(&gate->opens_at, bank_of_condition(c, (uint32_t)__builtin_ctz(left))->handed_over_at);
        }
    }
    gate->opens_at += TW_TENSIX_GATE_LAG;
    gate->instruction = 0;
}

void tw_recheck_waits(tw_coprocessor *c) {
    for (size_t i = 0; i < TW_TENSIX_THREADS; i++) {
        tw_thread *thread = &c->threads[i];
        if (thread->gate.instruction) {
            try_to_open(c, thread);
        }
        if (thread->waits_for.kind || !thread->gate.instruction) {
            c->ready |= c->stalled & 1U << i;
        }
    }
}

/* When the units that the conditions name have finished what the thread gave them. */
static uint64_t units_idle_at(const tw_thread *thread, uint32_t conditions) {
    const uint32_t units =
        bits_at(conditions, 0, TW_UNIT_MATRIX + 1) | bits_at(conditions, MOVER_IDLE, 1) << TW_UNIT_MOVER |
        bits_at(conditions, VECTOR_IDLE, 1) << TW_UNIT_VECTOR | bits_at(conditions, CONFIG_IDLE, 1) << TW_UNIT_CONFIG;
    uint64_t cycle = thread->cycle + 1;
    for (uint32_t left = units; left; left &= left - 1) {
        delay_until(&cycle, thread->done_at[__builtin_ctz(left)]);
    }
    return cycle;
}

bool tw_issue_wait(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    const uint32_t holds = bits_at(instruction, 15, 9) ? bits_at(instruction, 15, 9) : TW_HELD_MATRIX;
    const bool on_semaphores = opcode_of(instruction) == TW_OP_SEMWAIT;
    uint32_t conditions = on_semaphores ? 0 : bits_at(instruction, 0, 13);
    if (on_semaphores ? !(instruction & (WHILE_ZERO | WHILE_FULL)) : !conditions) {
        conditions = DEFAULT_CONDITIONS;
    }
    if (conditions >> VECTOR_IDLE & 1 && !tw_vector_finish(c, thread)) {
        return false;
    }
    tw_end_arithmetic(c, thread);
    thread->gate = (tw_gate){holds == TW_HELD_WAIT ? holds | TW_HELD_NOP : holds, instruction,
                             units_idle_at(thread, conditions), c->origin, thread->front.finished};
    try_to_open(c, thread);
    return true;
}

bool tw_issue_flush(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    (void)c;
    thread->cycle = units_idle_at(thread, bits_at(instruction, 0, 4) ? bits_at(instruction, 0, 4) : DEFAULT_CONDITIONS);
    return true;
}

tw_tensix_need tw_need_of_gate(const tw_coprocessor *c, const tw_gate *gate) {
    if (opcode_of(gate->instruction) == TW_OP_SEMWAIT) {
        const tw_semaphore *semaphore = unmet_semaphore(c, gate->instruction);
        const bool is_empty = gate->instruction & WHILE_ZERO && !semaphore->value;
        return (tw_tensix_need){is_empty ? TW_NEEDS_POST : TW_NEEDS_GET, (uint32_t)(semaphore - c->semaphores)};
    }
    const uint32_t condition = unmet_condition(c, gate->instruction);
    return (tw_tensix_need){condition < UNTIL_VALID ? TW_NEEDS_FREE_SRC : TW_NEEDS_FILLED_SRC,
                            (condition - UNTIL_FREE) % 2};
}
