/* The three threads: their queues, their wait gates, and the processors that wait for them. */
#include "front/hw/tensix/control/control.h"

typedef struct {
    tw_handler *issue;
    uint32_t unknown_bits;
    uint16_t held_by;
    bool repeats; /* a run of it has a short cut */
} opcode_facts;

#define REPEATS(opcode)                                                                                           \
    ((opcode) == TW_OP_PACR || (opcode) == TW_OP_MVMUL || (opcode) == TW_OP_ELWMUL || (opcode) == TW_OP_ELWADD || \
     (opcode) == TW_OP_ELWSUB)

#define FACTS(name, opcode, unit, handler, operands) \
    [opcode] = {tw_issue_##handler, 0xFFFFFF & ~(operands), TW_HELD_##unit, REPEATS(opcode)},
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
            return stall(thread, (tw_tensix_need){0});
        }
        delay_until(&thread->cycle, thread->gate.opens_at);
    }
    return true;
}

static inline __attribute__((always_inline)) bool issue(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    c->instruction = instruction;
    if (tw_sfpu_has_opcode(opcode_of(instruction))) {
        return pass_gate(thread, TW_HELD_VECTOR) && tw_issue_vector(c, thread, instruction);
    }
    const opcode_facts *facts = &opcodes[opcode_of(instruction)];
    if (!facts->issue) {
        c->instruction = 0;
        return tw_refuse(c, "0x%08x is not a Tensix instruction", instruction);
    }
    if (instruction & facts->unknown_bits) {
        return tw_refuse(c, "its bits 0x%x have no documented meaning", instruction & facts->unknown_bits);
    }
    if (!pass_gate(thread, facts->held_by) || (tw_sfpu_has_scheduled(&c->sfpu) && !tw_vector_advance(c, thread))) {
        return false;
    }
    return facts->issue(c, thread, instruction);
}

bool tw_issue_instruction(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    return issue(c, thread, instruction);
}

static inline bool may_repeat(const tw_coprocessor *c, uint32_t instruction) {
    return opcodes[opcode_of(instruction)].repeats && !tw_sfpu_has_scheduled(&c->sfpu) && !c->datapath.plain;
}

/* Issues at once what it can of the instructions that follow the one before `next`. Returns the first that it left. */
static inline const uint32_t *take_short_cut(tw_coprocessor *c, tw_thread *thread, const uint32_t *next,
                                             const uint32_t *end) {
    if (tw_sfpu_has_opcode(opcode_of(next[-1]))) {
        return tw_may_join_routine(*next) ? next + tw_issue_routine(c, thread, next, (uint32_t)(end - next), NULL)
                                          : next;
    }
    if (opcode_of(*next) != opcode_of(next[-1]) || !may_repeat(c, *next)) {
        return next;
    }
    return opcode_of(*next) == TW_OP_PACR ? tw_repeat_pack(c, thread, next, end)
                                          : tw_repeat_matrix(c, thread, next, end);
}

/* Issues what is left of a push. False if an instruction must wait or is refused. */
static inline bool issue_rest(tw_coprocessor *c, tw_thread *thread, tw_push *push) {
    tw_front_end *front = &thread->front;
    const uint32_t *first = front->backlog + front->head;
    const uint32_t *end = first + push->left;
    const uint32_t *next = first;
    while (next != end && !c->refused && issue(c, thread, *next)) {
        if (front->started == front->finished) {
            push->cycle = front->started_at[front->started++ % TW_PUSH_SLOTS] = thread->cycle;
        }
        thread->cycle++;
        if (++next != end) {
            next = take_short_cut(c, thread, next, end);
        }
    }
    front->head += (uint32_t)(next - first);
    push->left -= (uint32_t)(next - first);
    return next == end && !c->refused;
}

static inline bool run_push(tw_coprocessor *c, tw_thread *thread, tw_push *push) {
    tw_front_end *front = &thread->front;
    c->origin = push->origin;
    if (front->started == front->finished) {
        if (push->mop_tail && thread->arithmetic.kind == TW_NOTE_MATRIX) {
            tw_end_arithmetic(c, thread);
        }
        delay_until(&thread->cycle, push->cycle);
    }
    if (!issue_rest(c, thread, push)) {
        return false;
    }
    /* The expander was done about as much earlier as its last instructions took. */
    if (push->mop_tail) {
        front->mop_done_at =
            push->cycle + (push->count > push->mop_tail
                               ? (thread->cycle - push->cycle) * (push->count - push->mop_tail) / push->count
                               : 0);
    }
    return true;
}

static void run_thread(tw_coprocessor *c, tw_thread *thread) {
    tw_front_end *front = &thread->front;
    for (; front->finished != front->pushed; front->finished++) {
        if (!run_push(c, thread, &front->pushes[tw_push_slot(front, front->finished)])) {
            c->stalled |= 1U << thread->index;
            return;
        }
    }
    front->head = front->tail = 0;
}

/* ---- Waiting processors ---- */

/* A push leaves the queue when its first instruction starts. Until the queue has once filled, that slot is 0. */
static inline uint64_t room_in_queue_at(const tw_front_end *front) {
    const uint64_t left_at = front->started_at[(front->pushed - TW_TENSIX_QUEUE_PUSHES) % TW_PUSH_SLOTS];
    return front->pushed - front->started < TW_TENSIX_QUEUE_PUSHES ? left_at : TW_TENSIX_NEVER;
}

static bool is_mop_done(const tw_front_end *front) {
    uint32_t ahead = 0;
    bool is_done = true;
    for (uint64_t i = front->finished; i != front->pushed; i++) {
        const tw_push *push = &front->pushes[tw_push_slot(front, i)];
        ahead += push->left;
        is_done = push->mop_tail ? ahead <= push->mop_tail : is_done;
    }
    return is_done;
}

static bool has_mop_under_way(const tw_front_end *front) {
    return front->started != front->finished && front->pushes[tw_push_slot(front, front->finished)].mop_tail;
}

/* When the thread has what is awaited; TW_TENSIX_NEVER if that is not yet known. */
static inline uint64_t arrival_of(tw_coprocessor *c, tw_thread *thread, tw_awaits awaits) {
    const tw_front_end *front = &thread->front;
    if (awaits == TW_AWAITS_ROOM) {
        return room_in_queue_at(front);
    }
    if (awaits == TW_AWAITS_MOP) {
        if (!is_mop_done(front)) {
            return TW_TENSIX_NEVER;
        }
        return has_mop_under_way(front) ? thread->cycle : front->mop_done_at;
    }
    if (front->finished != front->pushed || thread->gate.instruction || !tw_vector_finish(c, thread)) {
        return TW_TENSIX_NEVER;
    }
    return thread_idle_at(thread);
}

void tw_wake_pollers(tw_coprocessor *c, uint32_t subject, uint64_t cycle) {
    c->polled = 0;
    for (tw_tensix_client client = TW_TENSIX_TRISC0; client <= TW_TENSIX_BRISC; client++) {
        tw_watch *watch = &c->watches[client];
        if (watch->polls & subject) {
            watch->polls = 0;
            c->env.wake(c->owner, client, cycle);
        }
        c->polled |= watch->polls;
    }
}

static void wake_blocked(tw_coprocessor *c) {
    for (uint32_t left = c->blocked; left; left &= left - 1) {
        const tw_tensix_client client = (tw_tensix_client)__builtin_ctz(left);
        const uint64_t cycle = arrival_of(c, c->watches[client].thread, c->watches[client].awaits);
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
        c->watches[c->origin.client] = (tw_watch){awaits, thread, 0};
        c->blocked |= 1U << c->origin.client;
        return reply_of(c, TW_TENSIX_BLOCKED, cycle);
    }
    return reply_of(c, TW_TENSIX_DONE, tw_max64(cycle, arrival));
}

static void settle(tw_coprocessor *c) {
    while (c->ready && !c->refused) {
        const uint32_t index = (uint32_t)__builtin_ctz(c->ready);
        c->ready &= ~(1U << index);
        c->stalled &= ~(1U << index);
        run_thread(c, c->threads + index);
    }
    /* The owner must know of every record that uses L1. */
    if (c->open_work.bytes) {
        close_record(c);
    }
    if (c->blocked) {
        wake_blocked(c);
    }
}

tw_tensix_reply tw_settle(tw_coprocessor *c, uint64_t cycle) {
    if (c->ready | c->blocked | c->open_work.bytes) {
        settle(c);
    }
    return reply_of(c, TW_TENSIX_DONE, cycle);
}

static void enqueue(tw_coprocessor *c, tw_thread *thread, uint32_t instruction, uint64_t arrives_at) {
    tw_front_end *front = &thread->front;
    front->emptied = front->finished == front->pushed ? front->pushed : front->emptied;
    tw_push *push = &front->pushes[tw_push_slot(front, front->pushed)];
    const uint32_t before = front->tail - front->head;
    c->instruction = instruction;
    if (!c->refused && tw_expand(c, front, instruction, &push->mop_tail)) {
        push->cycle = arrives_at;
        push->origin = c->origin;
        push->left = push->count = front->tail - front->head - before;
        front->pushed++;
        c->ready |= 1U << thread->index & ~c->stalled;
    }
}

/* An instruction that nothing is ahead of, and that no expander takes, needs no place in the backlog. */
static inline __attribute__((always_inline)) bool issue_at_once(tw_coprocessor *c, tw_thread *thread,
                                                                uint32_t instruction, uint64_t arrives_at) {
    tw_front_end *front = &thread->front;
    if (front->finished != front->pushed || opcode_of(instruction) <= TW_OP_REPLAY || c->refused) {
        return false;
    }
    delay_until(&thread->cycle, arrives_at);
    const bool is_swallowed = front->record_left && !front->runs_while_recording;
    if (!issue(c, thread, is_swallowed ? (uint32_t)TW_OP_NOP << 24 : instruction)) {
        return false;
    }
    if (front->record_left) {
        record_for_replay(front, instruction);
    }
    front->started_at[front->pushed % TW_PUSH_SLOTS] = thread->cycle++;
    front->finished = front->started = ++front->pushed;
    return true;
}

static inline __attribute__((always_inline)) tw_tensix_reply push_to(tw_coprocessor *c, tw_thread *thread,
                                                                     uint32_t instruction, uint64_t cycle) {
    const uint64_t room_at = room_in_queue_at(&thread->front);
    if (room_at == TW_TENSIX_NEVER) {
        return tw_await(c, thread, TW_AWAITS_ROOM, cycle);
    }
    cycle = tw_max64(cycle, room_at);
    const bool is_stalled = c->stalled >> thread->index & 1;
    if (!issue_at_once(c, thread, instruction, cycle + TW_TENSIX_PUSH_LATENCY)) {
        enqueue(c, thread, instruction, cycle + TW_TENSIX_PUSH_LATENCY);
    }
    /* A push into a queue that stands still lets nobody go on. */
    return is_stalled ? reply_of(c, TW_TENSIX_DONE, cycle) : tw_settle(c, cycle);
}

tw_tensix_reply tw_push_to(tw_coprocessor *c, tw_thread *thread, uint32_t instruction, uint64_t cycle) {
    return push_to(c, thread, instruction, cycle);
}

tw_tensix_reply tw_coprocessor_push(tw_coprocessor *coprocessor, tw_tensix_origin origin, uint32_t instruction,
                                    uint64_t cycle) {
    coprocessor->origin = origin;
    return push_to(coprocessor, thread_of(coprocessor, origin.client), instruction, cycle);
}

/* The thread never has to wait for these pushes, as each arrives before the one ahead of it has left. */
uint32_t tw_coprocessor_push_routine(tw_coprocessor *coprocessor, tw_tensix_origin origin, const uint32_t *words,
                                     uint32_t count, uint64_t *cycle) {
    tw_thread *thread = thread_of(coprocessor, origin.client);
    tw_front_end *front = &thread->front;
    if (front->finished != front->pushed || (front->record_left && !front->runs_while_recording) ||
        *cycle + TW_TENSIX_PUSH_LATENCY > thread->cycle || coprocessor->refused) {
        return 0;
    }
    uint16_t starts[TW_ROUTINE_WORDS];
    const uint64_t first_cycle = thread->cycle;
    coprocessor->origin = origin;
    count = tw_issue_routine(coprocessor, thread, words, front->record_left ? tw_min(count, front->record_left) : count,
                             starts);
    if (!count) {
        return 0;
    }
    for (uint32_t i = count - tw_min(count, TW_PUSH_SLOTS); i < count; i++) {
        front->started_at[(front->pushed + i) % TW_PUSH_SLOTS] = first_cycle + starts[i];
    }
    for (uint32_t i = 0; i < count && front->record_left; i++) {
        record_for_replay(front, words[i]);
    }
    front->finished = front->started = front->pushed += count;
    /* At most one push leaves the queue in a cycle, so only the wait of the last can matter. */
    *cycle =
        tw_max64(*cycle + count, front->started_at[(front->pushed - 1 - TW_TENSIX_QUEUE_PUSHES) % TW_PUSH_SLOTS] + 1);
    return count;
}
