/* What the parts of the control side call in each other. */
#pragma once

#include "base/numbers.h"
#include "front/hw/tensix/control/state.h"

static inline void delay_until(uint64_t *cycle, uint64_t earliest) { *cycle = tw_max64(*cycle, earliest); }

static inline uint64_t thread_idle_at(const tw_thread *thread) {
    uint64_t cycle = tw_max64(thread->cycle, thread->gate.opens_at);
    for (size_t unit = 0; unit < TW_UNITS; unit++) {
        delay_until(&cycle, thread->done_at[unit]);
    }
    return cycle;
}

/* ---- coprocessor.c ---- */

/* Tells the owner, with the instruction's name in front. Returns false. */
bool tw_refuse(tw_coprocessor *c, const char *format, ...) __attribute__((format(printf, 2, 3), cold));

/* Refuses the first of the fields that is not zero. `fields` ends with one that has no name. */
bool tw_require_zero(tw_coprocessor *c, const uint32_t *words, const tw_named_field *fields);

static inline bool in_l1(tw_coprocessor *c, uint64_t address, uint64_t bytes) {
    return address + bytes <= c->l1_bytes || tw_refuse(c, "%llu bytes at 0x%llx are not all in L1",
                                                       (unsigned long long)bytes, (unsigned long long)address);
}

static inline bool stall(tw_thread *thread, tw_tensix_need waits_for) {
    thread->waits_for = waits_for;
    return false;
}

/* BRISC's pushes have no thread of their own, and count as the first one's. */
static inline tw_thread *thread_of(tw_coprocessor *c, tw_tensix_client client) {
    return c->threads + (client == TW_TENSIX_BRISC ? 0 : client);
}

/* ---- notes.c ---- */

/* One of these follows the opening of each record that uses L1, and tw_note_record goes with its closing. */
void tw_note_unpack(tw_coprocessor *c, const tw_thread *thread, uint32_t unpacker, const tw_unpack_plan *plan);
void tw_note_pack(tw_coprocessor *c, const tw_thread *thread);
void tw_note_record(tw_coprocessor *c);

/* A run of one unit's instructions counts towards the line of its first. It ends at a wait or a semaphore. */
void tw_begin_arithmetic(tw_coprocessor *c, tw_thread *thread, tw_note_kind kind);
void tw_end_arithmetic(tw_coprocessor *c, tw_thread *thread);

static inline void note_arithmetic(tw_coprocessor *c, tw_thread *thread, tw_note_kind kind) {
    if (thread->arithmetic.kind != kind) {
        tw_begin_arithmetic(c, thread, kind);
    }
}

/* Holds the thread until `cycle`, which is later than its own. */
void tw_await_operand(tw_coprocessor *c, tw_thread *thread, uint32_t src, uint64_t cycle);

void tw_note_semaphore_step(tw_coprocessor *c, tw_semaphore *semaphore, bool posts);
void tw_note_semaphore_wait(tw_coprocessor *c, const tw_thread *thread, const tw_semaphore *semaphore, bool for_post,
                            uint64_t since);

/* ---- Records ---- */

static inline void close_record(tw_coprocessor *c) {
    if (c->has_open_record) {
        c->has_open_record = false;
        c->env.defer(c->owner, &c->open, c->open_work);
        if (c->open_work.bytes) {
            tw_note_record(c);
        }
        c->open_work.bytes = 0;
    }
}

/* Whether an instruction may join the open record. It may not pass what the vector unit has yet to hand over. */
static inline bool is_open(const tw_coprocessor *c, tw_record_kind kind) {
    return c->has_open_record && c->open.kind == kind && !c->sfpu.op_count;
}

static inline tw_tensix_record *open_record(tw_coprocessor *c, tw_tensix_work work) {
    tw_sfpu_flush(&c->sfpu);
    close_record(c);
    c->has_open_record = true;
    c->open_work = work;
    return &c->open;
}

/* Runs everything so far, so that the engine may use the datapath's registers. */
static inline void finish_records(tw_coprocessor *c) {
    tw_sfpu_flush(&c->sfpu);
    close_record(c);
    c->env.finish(c->owner);
}

/* ---- expanders.c ---- */

/* Appends to the backlog what a push stands for. Gives its `mop_tail`. */
bool tw_expand(tw_coprocessor *c, tw_front_end *front, uint32_t instruction, uint32_t *mop_tail);

/* Stores the next instruction of a recording. */
static inline void record_for_replay(tw_front_end *front, uint32_t instruction) {
    front->record_left--;
    for (uint32_t slot = front->record_at++ % TW_REPLAY_SLOTS; slot < TW_COUNT_OF(front->replay);
         slot += TW_REPLAY_SLOTS) {
        front->replay[slot] = instruction;
    }
}

/* ---- threads.c ---- */

/* Any instruction's handler, after the wait gate. */
tw_handler tw_issue_instruction;

tw_tensix_reply tw_push_to(tw_coprocessor *c, tw_thread *thread, uint32_t instruction, uint64_t cycle);

/* Runs the threads that are ready, wakes clients, and ends an access that is served at `cycle`. */
tw_tensix_reply tw_settle(tw_coprocessor *c, uint64_t cycle);

/* Serves an access once the thread has what is awaited, or else blocks it. */
tw_tensix_reply tw_await(tw_coprocessor *c, tw_thread *thread, tw_awaits awaits, uint64_t cycle);

void tw_wake_pollers(tw_coprocessor *c, uint32_t subject, uint64_t cycle);

/* `subject` is a bit of tw_watch's `polls`. */
static inline void note_load(tw_coprocessor *c, uint32_t subject) {
    c->watches[c->origin.client].polls |= subject;
    c->polled |= subject;
}

static inline void note_change(tw_coprocessor *c, uint32_t subject, uint64_t cycle) {
    if (c->polled & subject) {
        tw_wake_pollers(c, subject, cycle);
    }
}

/* ---- sync.c ---- */

/* After a semaphore, a mutex or a bank has changed hands. */
void tw_recheck_waits(tw_coprocessor *c);

void tw_semaphore_step(tw_coprocessor *c, tw_semaphore *semaphore, bool posts, uint64_t cycle);
tw_tensix_reply tw_semaphore_read(const tw_semaphore *semaphore, uint64_t cycle);
tw_tensix_need tw_need_of_gate(const tw_coprocessor *c, const tw_gate *gate);

/* ---- configuration.c ---- */

bool tw_write_config(tw_coprocessor *c, uint32_t *bank, uint32_t word, uint32_t value, uint64_t cycle);

static inline void write_gpr(tw_coprocessor *c, tw_thread *thread, uint32_t index, uint32_t value, uint64_t cycle) {
    thread->gprs[index] = value;
    thread->gpr_written_at[index] = cycle;
    note_change(c, TW_POLLS_GPRS, cycle);
}

/* ---- units/vector.c ---- */

tw_sfpu_queue tw_vector_queue(tw_coprocessor *c);

/* Lets the vector unit catch up with its user, before an instruction for another unit. */
bool tw_vector_advance(tw_coprocessor *c, const tw_thread *thread);

/* Brings the thread's `done_at` for the vector unit up to date. */
bool tw_vector_finish(tw_coprocessor *c, tw_thread *thread);

tw_sfpu_format tw_vector_implied_format(const tw_thread *thread);

/* Queues ops that will outlive their record. */
void tw_vector_defer_shared(tw_coprocessor *c, const tw_sfpu_op *ops, uint32_t count);

/* ---- units/routines.c ---- */

/* A short cut after a vector instruction: issues as many of `words` as make a routine, and returns how many. If each is
 * a push of its own, `starts` has room for TW_ROUTINE_WORDS and gets their cycles, counted from the thread's. */
uint32_t tw_issue_routine(tw_coprocessor *c, tw_thread *thread, const uint32_t *words, uint32_t count,
                          uint16_t *starts);

/* ---- units/arithmetic.c, units/packer.c ---- */

/* Short cuts for a run. `next[-1]` has just been issued, and these issue as many of the following as differ from it
 * only in where they point, with the effect that their handlers would have. They return the first that they left. */
const uint32_t *tw_repeat_matrix(tw_coprocessor *c, tw_thread *thread, const uint32_t *next, const uint32_t *end);
const uint32_t *tw_repeat_pack(tw_coprocessor *c, tw_thread *thread, const uint32_t *next, const uint32_t *end);

/* ---- units/pack_plan.c, units/unpack_plan.c ---- */

bool tw_plan_pack(tw_coprocessor *c, const uint32_t *config, uint32_t context);

/* `context` is TW_NO_CONTEXT without the instruction's multi-context bit. */
enum { TW_NO_CONTEXT = 8 };
bool tw_plan_unpack(tw_coprocessor *c, tw_unpack_plan *plan, const uint32_t *config, uint32_t unpacker,
                    uint32_t context);

/* ---- dest_window.c ---- */

/* A TRISC's load or store of one datum of Dest. */
bool tw_access_dest(tw_coprocessor *c, const tw_thread *thread, uint32_t offset, uint32_t bytes, bool stores,
                    uint32_t *value);
