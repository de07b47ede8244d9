/* The three threads: their queues, their wait gates, and the processors that wait for them. */
#include "front/hw/tensix/control/control.h"

typedef struct {
    tw_handler *issue;
    uint32_t unknown_bits;
    uint32_t held_by;
} opcode_facts;

#define FACTS(name, opcode, unit, handler, operands) \
    [opcode] = {tw_issue_##handler, 0xFFFFFF & ~(operands), TW_HELD_##unit},
static const opcode_facts opcodes[256] = {TW_OPCODES(FACTS)};
#undef FACTS

const char *tw_opcode_name(uint32_t instruction) {
#define NAME(name, opcode, unit, handler, operands) [opcode] = #name,
    static const char *const names[256] = {TW_OPCODES(NAME)};
#undef NAME
    return names[opcode_of(instruction)] ? names[opcode_of(instruction)] : "an instruction";
}

bool tw_issue_nothing(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    (void)c, (void)thread, (void)instruction;
    return true;
}

bool tw_issue_unmodelled(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    (void)thread, (void)instruction;
    return tw_refuse(c, "this instruction is not modelled");
}

bool tw_issue_misplaced(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    (void)thread, (void)instruction;
    return tw_refuse(c, "it comes after the expander that handles it");
}

static inline bool pass_gate(tw_thread *thread, uint32_t held_by) {
    if (thread->gate.holds & held_by) {
        if (thread->gate.instruction) {
            return stall(thread, NULL);
        }
        delay_until(&thread->cycle, thread->gate.opens_at);
    }
    return true;
}

static inline bool issue(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    c->instruction = instruction;
    if (tw_sfpu_has_opcode(opcode_of(instruction))) {
        return pass_gate(thread, TW_HELD_VECTOR) && tw_issue_vector(c, thread, instruction);
    }
    const opcode_facts *facts = &opcodes[opcode_of(instruction)];
    if (!facts->issue) {
        return tw_refuse(c, "0x%08x is not a Tensix instruction", (c->instruction = 0, instruction));
    }
    if (instruction & facts->unknown_bits) {
        return tw_refuse(c, "its bits 0x%x have no documented meaning", instruction & facts->unknown_bits);
    }
    if (!pass_gate(thread, facts->held_by) || (tw_sfpu_has_scheduled(&c->sfpu) && !tw_vector_advance(c, thread))) {
        return false;
    }
    return facts->issue(c, thread, instruction);
}

static void run_thread(tw_coprocessor *c, tw_thread *thread) {
    tw_front_end *front = &thread->front;
    for (; front->finished != front->pushed; front->finished++) {
        tw_push *push = &front->pushes[front->finished % TW_PUSH_SLOTS];
        c->origin = push->origin;
        delay_until(&thread->cycle, push->cycle);
        for (; push->left; push->left--, front->head++, thread->cycle++) {
            if (!issue(c, thread, front->backlog[front->head])) {
                c->stalled |= 1U << thread->index;
                return;
            }
            if (front->started == front->finished) {
                front->started++;
                push->cycle = thread->cycle;
            }
            if (push->mop_slack && push->left >= push->mop_slack) {
                front->mop_done_at = thread->cycle;
            }
        }
    }
    front->head = front->tail = 0;
}

/* ---- Waiting processors ---- */

static bool is_mop_done(const tw_front_end *front) {
    uint32_t ahead = 0;
    bool is_done = true;
    for (uint64_t i = front->finished; i != front->pushed; i++) {
        const tw_push *push = &front->pushes[i % TW_PUSH_SLOTS];
        ahead += push->left;
        is_done = push->mop_slack ? ahead <= push->mop_slack : is_done;
    }
    return is_done;
}

/* When the thread has what is awaited; TW_TENSIX_NEVER if that is not yet known. */
static inline uint64_t arrival_of(tw_coprocessor *c, tw_thread *thread, tw_awaits awaits) {
    const tw_front_end *front = &thread->front;
    if (awaits == TW_AWAITS_ROOM) {
        /* A push leaves the queue when its first instruction starts. Before the queue has filled, this slot is 0. */
        const tw_push *leaver = &front->pushes[(front->pushed - TW_TENSIX_QUEUE_PUSHES) % TW_PUSH_SLOTS];
        return front->pushed - front->started < TW_TENSIX_QUEUE_PUSHES ? leaver->cycle : TW_TENSIX_NEVER;
    }
    if (awaits == TW_AWAITS_MOP) {
        return is_mop_done(front) ? front->mop_done_at : TW_TENSIX_NEVER;
    }
    if (front->finished != front->pushed || thread->gate.instruction || !tw_vector_finish(c, thread)) {
        return TW_TENSIX_NEVER;
    }
    return thread_idle_at(thread);
}

void tw_watch_for(tw_coprocessor *c, tw_awaits awaits, const void *subject) {
    const uint32_t client = 1U << c->origin.client;
    c->watches[c->origin.client] = (tw_watch){awaits, subject};
    c->polling = awaits == TW_AWAITS_CHANGE ? c->polling | client : c->polling & ~client;
    c->blocked = awaits == TW_AWAITS_CHANGE ? c->blocked & ~client : c->blocked | client;
}

void tw_wake_pollers(tw_coprocessor *c, const void *subject, uint64_t cycle) {
    for (uint32_t left = c->polling; left; left &= left - 1) {
        const tw_tensix_client client = (tw_tensix_client)__builtin_ctz(left);
        if (c->watches[client].subject == subject) {
            c->polling &= ~(1U << client);
            c->env.wake(c->owner, client, cycle);
        }
    }
}

static void wake_blocked(tw_coprocessor *c) {
    for (uint32_t left = c->blocked; left; left &= left - 1) {
        const tw_tensix_client client = (tw_tensix_client)__builtin_ctz(left);
        const tw_thread *subject = c->watches[client].subject;
        const uint64_t cycle = arrival_of(c, &c->threads[subject->index], c->watches[client].awaits);
        if (cycle != TW_TENSIX_NEVER) {
            c->blocked &= ~(1U << client);
            c->env.wake(c->owner, client, cycle);
        }
    }
}

static tw_tensix_reply reply_of(const tw_coprocessor *c, tw_tensix_outcome outcome, uint64_t cycle) {
    return (tw_tensix_reply){c->refused ? TW_TENSIX_REFUSED : outcome, 0, cycle, TW_TENSIX_NEVER};
}

tw_tensix_reply tw_await(tw_coprocessor *c, tw_thread *thread, tw_awaits awaits, uint64_t cycle) {
    const uint64_t arrival = arrival_of(c, thread, awaits);
    if (arrival == TW_TENSIX_NEVER) {
        tw_watch_for(c, awaits, thread);
        return reply_of(c, TW_TENSIX_BLOCKED, cycle);
    }
    return reply_of(c, TW_TENSIX_DONE, later(cycle, arrival));
}

tw_tensix_reply tw_settle(tw_coprocessor *c, uint64_t cycle) {
    while (c->ready && !c->refused) {
        const uint32_t index = (uint32_t)__builtin_ctz(c->ready);
        c->ready &= ~(1U << index);
        c->stalled &= ~(1U << index);
        run_thread(c, &c->threads[index]);
    }
    c->instruction = 0;
    /* The owner must know of every record that uses L1. */
    if (c->open_work.bytes) {
        close_record(c);
    }
    if (c->blocked) {
        wake_blocked(c);
    }
    return reply_of(c, TW_TENSIX_DONE, cycle);
}

tw_tensix_reply tw_push_to(tw_coprocessor *c, tw_thread *thread, uint32_t instruction, uint64_t cycle) {
    const tw_tensix_reply room = tw_await(c, thread, TW_AWAITS_ROOM, cycle);
    if (room.outcome != TW_TENSIX_DONE) {
        return room;
    }
    tw_front_end *front = &thread->front;
    tw_push *push = &front->pushes[front->pushed % TW_PUSH_SLOTS];
    const uint32_t before = front->tail - front->head;
    c->instruction = instruction;
    if (tw_expand(c, front, instruction, &push->mop_slack)) {
        push->cycle = room.cycle + TW_TENSIX_PUSH_LATENCY;
        push->origin = c->origin;
        push->left = front->tail - front->head - before;
        front->pushed++;
        c->ready |= 1U << thread->index & ~c->stalled;
    }
    return tw_settle(c, room.cycle);
}

tw_tensix_reply tw_coprocessor_push(tw_coprocessor *coprocessor, tw_tensix_origin origin, uint32_t instruction,
                                    uint64_t cycle) {
    coprocessor->origin = origin;
    return tw_push_to(coprocessor, &coprocessor->threads[origin.client % TW_TENSIX_THREADS], instruction, cycle);
}
