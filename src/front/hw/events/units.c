/* What the compute threads' units do, and how the threads wait for each other. */
#include "front/hw/events/follower.h"

#define TENSIX_SEMAPHORES 0xFFE80020U

static uint32_t channel_of(uint32_t semaphore, bool is_get) {
    return TW_FIRST_SEMAPHORE_CHANNEL + 2 * semaphore + is_get;
}

/* What a processor makes of a semaphore's value is not known, so it acquires from all steps so far. */
void tw_follow_coprocessor_load(tw_hw_processor *own, uint32_t address) {
    const uint32_t semaphore = (address - TENSIX_SEMAPHORES) / 4;
    for (uint32_t is_get = 0; semaphore < TW_TENSIX_SEMAPHORES && is_get < 2; is_get++) {
        const uint32_t number = own->core->events.signals[semaphore][is_get];
        if (number) {
            TW_TELL_IN_TURN(tw_follower_of(own), SIGNAL_AWAITED, .signal = {channel_of(semaphore, is_get), number});
        }
    }
}

void tw_follow_scalar_unit(tw_hw_core *core) {
    if (core->events.followers[TW_MATH].binary) {
        tw_lose_knowledge(core->hw, TW_KNOWS_ORDER);
    }
}

/* That which a thread's unit did last, or the follower itself if the core has no such thread. */
static tw_cause last_deed_of(const tw_follower *f, tw_processor_kind kind) {
    const tw_follower *other = f - f->shown.kind + kind;
    return other->binary ? (tw_cause){.processor = tw_processor_on(f->shown.core, kind), .pc = other->noted_pc}
                         : (tw_cause){.processor = f->shown.id};
}

static inline void tell_stall(tw_follower *f, tw_wait wait, uint64_t since, uint64_t end, tw_processor_kind partner) {
    const tw_relay *relay = f->relay;
    if (end > since) {
        tw_tell(&relay->audience, &(tw_event){TW_EVENT_STALL, &f->shown, tw_shown_cycle(relay, end),
                                              .stall = {wait, tw_shown_cycle(relay, since), last_deed_of(f, partner)}});
    }
}

static tw_dtype dtype_of(uint32_t format) {
    const tw_dtype dtype = format == (TW_UINT8 & 15) ? TW_UINT8 : (tw_dtype)format;
    return tw_tile_bytes(dtype) ? dtype : (tw_dtype)TW_UNKNOWN_DTYPE;
}

/* What only the checker asks of it. */
static void describe_work(const tw_follower *f, const tw_tensix_note *note, tw_work_event *work) {
    const tw_call_kind call = tw_call_at(f, note->origin.pc, f->calls.depth, f->calls.callers)->kind;
    work->is_whole_tile = call == TW_CALLS_PACK || call == TW_CALLS_UNPACK;
    work->src = note->subject;
    work->accumulates = note->accumulates;
    work->is_rearranged = work->unit == TW_UNPACKER && note->alters;
    work->is_masked = work->unit == TW_PACKER && note->alters;
    work->has_fp32_dest = f->binary->has_fp32_dest;
    work->dtype = dtype_of(note->format);
    work->address = note->address;
    work->bytes = note->bytes;
}

static void tell_work(tw_follower *f, const tw_tensix_note *note, tw_compute_unit unit) {
    const tw_relay *relay = f->relay;
    if (unit == TW_UNPACKER) {
        tell_stall(f, (tw_wait){.kind = TW_WAITS_FOR_SRC_BANK, .object = note->subject}, note->issued, note->start,
                   TW_MATH);
    }
    tw_event event = {
        TW_EVENT_UNIT_WORK, &f->shown, f->shown.cycle,
        .work = {.unit = unit, .start = tw_shown_cycle(relay, note->start), .end = tw_shown_cycle(relay, note->end)}};
    if (relay->checker) {
        describe_work(f, note, &event.work);
    }
    tw_tell(&relay->audience, &event);
    if (relay->checker && unit == TW_UNPACKER && f->shown.kind == TW_UNPACK) {
        tw_core_events *events = &f->own->core->events;
        events->unpack_pushes[++events->unpacks % TW_RECENT_UNPACKS] = note->push;
        TW_TELL(f, SIGNALLED, .signal = {TW_OPERAND_CHANNEL, events->unpacks});
    }
}

/* Math has used up the operands of every unpack up to that of a certain push. */
static void acquire_operands(tw_follower *f, uint64_t spent_push) {
    const tw_core_events *events = &f->own->core->events;
    uint32_t number = events->unpacks;
    while (events->unpacks - number < TW_RECENT_UNPACKS - 1 &&
           events->unpack_pushes[number % TW_RECENT_UNPACKS] > spent_push) {
        number--;
    }
    TW_TELL(f, SIGNAL_AWAITED, .signal = {TW_OPERAND_CHANNEL, number});
}

static void tell_step(tw_follower *f, const tw_tensix_note *note) {
    const bool is_get = note->kind == TW_NOTE_GET;
    if (f->relay->checker) {
        if (f->shown.kind == TW_MATH) {
            acquire_operands(f, note->spent_push);
        }
        f->own->core->events.signals[note->subject][is_get] = note->number;
        TW_TELL(f, SIGNALLED, .signal = {channel_of(note->subject, is_get), note->number});
    }
}

static void tell_wait(tw_follower *f, const tw_tensix_note *note) {
    const bool is_get = note->kind == TW_NOTE_GET_WAIT;
    /* Math and unpack take turns by the other semaphores, when a tile goes straight to Dest. */
    const tw_wait_kind kind = note->subject == TW_DEST_SEMAPHORE ? is_get ? TW_WAITS_FOR_FREE_DEST : TW_WAITS_FOR_COMMIT
                              : f->shown.kind == TW_MATH         ? TW_WAITS_FOR_OPERAND
                                                                 : TW_WAITS_FOR_SRC_BANK;
    const tw_processor_kind partner = kind == TW_WAITS_FOR_FREE_DEST ? TW_PACK
                                      : kind == TW_WAITS_FOR_OPERAND ? TW_UNPACK
                                                                     : TW_MATH;
    tell_stall(f, (tw_wait){.kind = kind}, note->start, note->end, partner);
    if (f->relay->checker) {
        TW_TELL(f, SIGNAL_AWAITED, .signal = {channel_of(note->subject, is_get), note->number});
    }
}

void tw_follow_tensix_note(tw_hw_processor *own, const tw_tensix_note *note) {
    tw_follower *f = tw_follower_of(own);
    if (!tw_is_followed(f, note->origin.pc) || f->shown.kind < TW_UNPACK || note->issued < f->relay->start_cycle) {
        return;
    }
    tw_tell_deeds_before(f, note->push);
    tw_show_at(f, note->origin.pc, note->issued);
    switch ((tw_note_kind)note->kind) {
    case TW_NOTE_UNPACK:
    case TW_NOTE_PACK:
    case TW_NOTE_MATRIX:
    case TW_NOTE_VECTOR:
        f->noted_pc = f->shown.pc;
        tell_work(f, note,
                  note->kind == TW_NOTE_UNPACK   ? TW_UNPACKER
                  : note->kind == TW_NOTE_PACK   ? TW_PACKER
                  : note->kind == TW_NOTE_MATRIX ? TW_MATRIX_UNIT
                                                 : TW_VECTOR_UNIT);
        break;
    case TW_NOTE_OPERAND_WAIT:
        tell_stall(f, (tw_wait){.kind = TW_WAITS_FOR_OPERAND, .object = note->subject}, note->start, note->end,
                   TW_UNPACK);
        break;
    case TW_NOTE_POST:
    case TW_NOTE_GET:
        tell_step(f, note);
        break;
    case TW_NOTE_POST_WAIT:
    case TW_NOTE_GET_WAIT:
        tell_wait(f, note);
        break;
    case TW_NOTE_NOTHING:
        break;
    }
}
