/* The threads' side of the vector unit (SFPU). */
#include <string.h>

#include "front/hw/tensix/units/counters.h"

/* `ops` is in the vector unit's batch, so a whole record's worth may be read. */
static void defer_ops(tw_coprocessor *c, const tw_sfpu_op *ops, uint32_t count, const tw_sfpu_op *shared,
                      uint32_t shared_count) {
    enum { NANOSECONDS_PER_OP = 10 };
    tw_vector_record record = {
        .kind = TW_RECORD_VECTOR, .count = (uint8_t)count, .shared_count = shared_count, .shared = shared};
    memcpy(record.ops, ops, sizeof record.ops);
    close_record(c);
    c->env.defer(c->owner, &record, (tw_tensix_work){.weight = NANOSECONDS_PER_OP * (count + shared_count)});
}
_Static_assert(TW_SFPU_BATCH % TW_RECORD_OPS == 0, "a record's copy stays within the batch");
_Static_assert(sizeof(tw_vector_record) == TW_TENSIX_RECORD_BYTES, "the owner copies this many bytes");

static void submit(void *context, const tw_sfpu_op *ops, uint32_t count) {
    tw_coprocessor *c = context;
    tw_captured_ops *captured = c->captured;
    if (captured && (captured->count += count) <= TW_COUNT_OF(captured->ops)) {
        memcpy(captured->ops + captured->count - count, ops, count * sizeof *ops);
    }
    for (uint32_t done = 0; done < count; done += TW_RECORD_OPS) {
        defer_ops(c, ops + done, tw_min(count - done, TW_RECORD_OPS), NULL, 0);
    }
}

void tw_vector_defer_shared(tw_coprocessor *c, const tw_sfpu_op *ops, uint32_t count) {
    if (c->sfpu.op_count > TW_RECORD_OPS) {
        tw_sfpu_flush(&c->sfpu);
    }
    defer_ops(c, c->sfpu.ops, c->sfpu.op_count, ops, count);
    c->sfpu.op_count = 0;
}

static const tw_sfpu_registers *drain(void *context) {
    tw_coprocessor *c = context;
    finish_records(c);
    return &c->datapath.vector;
}

tw_sfpu_queue tw_vector_queue(tw_coprocessor *c) { return (tw_sfpu_queue){c, submit, drain}; }

/* The vector unit names the instruction itself. */
static bool pass_on(tw_coprocessor *c, const tw_error *error) {
    c->instruction = 0;
    return tw_refuse(c, "%s", error->message);
}

tw_sfpu_format tw_vector_implied_format(const tw_thread *thread) {
    if (get(thread->config, ALU_ACC_CTRL_SFPU_Fp32_enabled)) {
        return TW_SFPU_FP32;
    }
    return tw_format_table[configured_format(thread->config, TW_B)].has_short_exponent ? TW_SFPU_FP16 : TW_SFPU_BF16;
}

static tw_sfpu_place place_of(const tw_thread *thread, uint32_t instruction) {
    tw_sfpu_place place = {(uint16_t)dest_row_of(thread, instruction), (uint8_t)tw_vector_implied_format(thread)};
    if (bits_at(instruction, 16, 4) == TW_SFPU_INT32_ALL) {
        /* It addresses the stack, whose pointer stays 0 here, and takes only the counter's two low bits. */
        place.address = (uint16_t)((place.address - (counted_rows(thread) & ~3U)) & DEST_ROW_MASK);
    }
    return place;
}

bool tw_issue_vector(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    const bool addresses_dest = tw_sfpu_addresses_dest(opcode_of(instruction));
    const tw_sfpu_place place = addresses_dest ? place_of(thread, instruction) : (tw_sfpu_place){0};
    tw_error error;
    note_arithmetic(c, thread, TW_NOTE_VECTOR);
    if (tw_sfpu_issue(&c->sfpu, instruction, &place, &thread->cycle, &error) != TW_OK) {
        return pass_on(c, &error);
    }
    if (addresses_dest) {
        modify_rows(thread, bits_at(instruction, 13, 3), false);
    }
    c->vector_user = thread;
    thread->done_at[TW_UNIT_VECTOR] = thread->cycle + 1;
    return true;
}

bool tw_vector_advance(tw_coprocessor *c, const tw_thread *thread) {
    tw_error error;
    return thread != c->vector_user || tw_sfpu_advance(&c->sfpu, thread->cycle, &error) == TW_OK || pass_on(c, &error);
}

bool tw_vector_finish(tw_coprocessor *c, tw_thread *thread) {
    tw_error error;
    return thread != c->vector_user || tw_sfpu_finish(&c->sfpu, &thread->done_at[TW_UNIT_VECTOR], &error) == TW_OK ||
           pass_on(c, &error);
}
