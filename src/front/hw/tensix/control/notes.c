/* What the owner is told of the threads' work and waits, for the checker and the profile. */
#include "front/hw/tensix/control/control.h"

static inline void begin_note(tw_tensix_note *note, const tw_coprocessor *c, const tw_thread *thread,
                              tw_note_kind kind) {
    *note = (tw_tensix_note){.kind = kind,
                             .thread = (uint8_t)thread->index,
                             .origin = c->origin,
                             .push = thread->front.finished,
                             .issued = thread->cycle,
                             .start = thread->cycle};
}

void tw_note_unpack(tw_coprocessor *c, const tw_thread *thread, uint32_t unpacker, const tw_unpack_plan *plan) {
    begin_note(&c->open_note, c, thread, TW_NOTE_UNPACK);
    c->open_note.subject = (uint8_t)unpacker;
    c->open_note.format = plan->input_format;
    c->open_note.alters = plan->record.target != TW_TO_SRC;
}

void tw_note_pack(tw_coprocessor *c, const tw_thread *thread) {
    begin_note(&c->open_note, c, thread, TW_NOTE_PACK);
    c->open_note.start = tw_max64(thread->cycle, c->packer.free_at);
    c->open_note.format = (uint8_t)c->packer.plan.output_format;
    c->open_note.accumulates = c->packer.plan.form.accumulates;
    c->open_note.alters = c->packer.plan.masks_edges;
}

void tw_note_record(tw_coprocessor *c) {
    tw_tensix_note *note = &c->open_note;
    note->address = c->open_work.address;
    note->bytes = c->open_work.bytes;
    if (note->kind == TW_NOTE_UNPACK) {
        note->start = c->sources[note->subject].unpacker_started_at;
        note->end = c->sources[note->subject].unpacker_free_at;
    } else {
        note->end = c->packer.free_at;
    }
    c->env.note(c->owner, note);
}

void tw_end_arithmetic(tw_coprocessor *c, tw_thread *thread) {
    tw_tensix_note *note = &thread->arithmetic;
    if (note->kind != TW_NOTE_NOTHING) {
        note->end = thread->done_at[note->kind == TW_NOTE_MATRIX ? TW_UNIT_MATRIX : TW_UNIT_VECTOR];
        c->env.note(c->owner, note);
        note->kind = TW_NOTE_NOTHING;
    }
}

void tw_begin_arithmetic(tw_coprocessor *c, tw_thread *thread, tw_note_kind kind) {
    tw_end_arithmetic(c, thread);
    begin_note(&thread->arithmetic, c, thread, kind);
}

void tw_await_operand(tw_coprocessor *c, tw_thread *thread, uint32_t src, uint64_t cycle) {
    tw_end_arithmetic(c, thread);
    tw_tensix_note note;
    begin_note(&note, c, thread, TW_NOTE_OPERAND_WAIT);
    note.subject = (uint8_t)src;
    note.end = thread->cycle = cycle;
    c->env.note(c->owner, &note);
}

static void close_l1_record(tw_coprocessor *c) {
    if (c->open_work.bytes) {
        close_record(c);
    }
}

void tw_note_semaphore_step(tw_coprocessor *c, tw_semaphore *semaphore, bool posts) {
    const uint32_t number = posts ? ++semaphore->posts : ++semaphore->gets;
    if (semaphore - c->semaphores == TW_UNPACK_CONTEXTS_SEMAPHORE) {
        return;
    }
    tw_thread *thread = thread_of(c, c->origin.client);
    close_l1_record(c);
    tw_end_arithmetic(c, thread);
    tw_tensix_note note;
    begin_note(&note, c, thread, posts ? TW_NOTE_POST : TW_NOTE_GET);
    note.push = c->instruction ? note.push : thread->front.pushed;
    note.subject = (uint8_t)(semaphore - c->semaphores);
    note.number = number;
    note.spent_push = c->spent_push;
    c->env.note(c->owner, &note);
}

void tw_note_semaphore_wait(tw_coprocessor *c, const tw_thread *thread, const tw_semaphore *semaphore, bool for_post,
                            uint64_t since) {
    close_l1_record(c);
    tw_tensix_note note;
    begin_note(&note, c, thread, for_post ? TW_NOTE_POST_WAIT : TW_NOTE_GET_WAIT);
    note.origin = thread->gate.origin;
    note.push = thread->gate.push;
    note.subject = (uint8_t)(semaphore - c->semaphores);
    note.number = for_post ? semaphore->posts - (semaphore->value - 1)
                           : semaphore->gets - (semaphore->max - 1 - semaphore->value);
    note.start = since;
    note.end = thread->gate.opens_at;
    c->env.note(c->owner, &note);
}

tw_tensix_progress tw_coprocessor_progress(const tw_coprocessor *coprocessor, uint32_t thread) {
    const tw_front_end *front = &coprocessor->threads[thread].front;
    return (tw_tensix_progress){front->pushed, front->finished};
}

void tw_coprocessor_end_notes(tw_coprocessor *coprocessor) {
    for (size_t i = 0; i < TW_TENSIX_THREADS; i++) {
        tw_end_arithmetic(coprocessor, &coprocessor->threads[i]);
    }
}
