/* The stream registers that software uses as plain counters. The NoC overlay's own transfers are not modelled.
 *
 * A CB's counter is written by a processor or a Tensix thread that may be ahead of the reader. Each write is therefore
 * kept with its cycle, and a reader sees the value of its own cycle. So the processors of a core need not take turns
 * for every page. A write that has dropped out of the history counts as past. */
#include "front/hw/waits.h"

enum { REMOTE_SOURCE = 4, REMOTE_SOURCE_PHASE = 5, FIRST_SCRATCH = 36, SCRATCHES = 6, SPACE_UPDATE = 270, SPACE = 297 };
enum { COUNTER_BITS = 17, STORED_BITS = 24, PHASE_BITS = 20, DESTINATION_BITS = 6 };

static uint32_t stream_of(uint32_t address) { return (address - TW_CB_REGISTERS_BASE) / TW_CB_REGISTERS_STRIDE; }
static uint32_t index_of(uint32_t address) { return address % TW_CB_REGISTERS_STRIDE / 4; }
static tw_cb_end end_of(uint32_t address) { return 4 * index_of(address) == TW_CB_PUSHED_OFFSET ? TW_BACK : TW_FRONT; }

/* TW_STORED_STREAM_REGISTERS for a register that does more than keep its value. */
static uint32_t slot_of(uint32_t index) {
    if (index - FIRST_SCRATCH < SCRATCHES) {
        return index - FIRST_SCRATCH;
    }
    return index == REMOTE_SOURCE || index == REMOTE_SOURCE_PHASE ? SCRATCHES + index - REMOTE_SOURCE
                                                                  : TW_STORED_STREAM_REGISTERS;
}

/* NULL if the change is forgotten. Changes are numbered from 1. */
static const struct tw_stream_change *change_numbered(const tw_streams *streams, uint32_t number) {
    return number && streams->changes - number < TW_STREAM_HISTORY ? &streams->history[number % TW_STREAM_HISTORY]
                                                                   : NULL;
}

bool tw_peek_stream(const tw_streams *streams, uint32_t address, uint64_t cycle, uint32_t *value,
                    uint64_t *changes_at) {
    const uint32_t stream = stream_of(address);
    if (tw_is_cb_counter(address)) {
        const struct tw_stream_counter *counter = &streams->counters[stream][end_of(address)];
        const struct tw_stream_change *change = change_numbered(streams, counter->last_change);
        for (*value = counter->value; change && change->cycle > cycle;
             change = change_numbered(streams, change->previous)) {
            *value = change->old_value;
            *changes_at = tw_min64(*changes_at, change->cycle);
        }
    } else if (index_of(address) == SPACE) {
        *value = streams->space[stream];
    } else if (slot_of(index_of(address)) < TW_STORED_STREAM_REGISTERS) {
        *value = streams->stored[stream][slot_of(index_of(address))];
    } else {
        return false;
    }
    return true;
}

/* False if it had that value. */
static bool write_counter(tw_streams *streams, struct tw_stream_counter *counter, uint32_t value, uint64_t *cycle) {
    if (counter->value == value) {
        return false;
    }
    const struct tw_stream_change *last = change_numbered(streams, counter->last_change);
    *cycle = last ? tw_max64(*cycle, last->cycle) : *cycle;
    streams->history[++streams->changes % TW_STREAM_HISTORY] =
        (struct tw_stream_change){*cycle, counter->value, last ? counter->last_change : 0};
    __builtin_prefetch(&streams->history[(streams->changes + 4) % TW_STREAM_HISTORY]); /* the next line */
    *counter = (struct tw_stream_counter){value, streams->changes};
    return true;
}

static void announce(tw_hw_core *core, uint32_t address, uint64_t cycle, const tw_cause *cause) {
    tw_note_progress(core->hw->chip);
    tw_registers_changed(core->base, address, 4, cycle, cause);
}

static void set_space(tw_hw_core *core, uint32_t stream, uint32_t value, uint64_t cycle, const tw_cause *cause) {
    uint32_t *space = &core->registers.streams.space[stream];
    if (*space != value) {
        *space = value;
        announce(core, TW_CB_REGISTERS_BASE + stream * TW_CB_REGISTERS_STRIDE + 4 * SPACE, cycle, cause);
    }
}

bool tw_write_stream(tw_hw_core *core, uint32_t address, uint32_t value, uint64_t *cycle, const tw_cause *cause) {
    tw_streams *streams = &core->registers.streams;
    const uint32_t stream = stream_of(address);
    const uint32_t index = index_of(address);
    if (tw_is_cb_counter(address)) {
        value = tw_bits(value, 0, COUNTER_BITS);
        if (write_counter(streams, &streams->counters[stream][end_of(address)], value, cycle)) {
            announce(core, address, *cycle, cause);
        }
        if (end_of(address) == TW_BACK) { /* to the overlay it is a buffer's size, all of which is then free */
            set_space(core, stream, value, *cycle, cause);
        }
    } else if (index == SPACE_UPDATE && !tw_bits(value, 0, DESTINATION_BITS)) {
        set_space(core, stream, tw_bits(streams->space[stream] + (value >> DESTINATION_BITS), 0, COUNTER_BITS), *cycle,
                  cause);
    } else if (slot_of(index) < TW_STORED_STREAM_REGISTERS) {
        streams->stored[stream][slot_of(index)] =
            tw_bits(value, 0, index == REMOTE_SOURCE_PHASE ? PHASE_BITS : STORED_BITS);
        announce(core, address, *cycle, cause);
    } else {
        return false;
    }
    return true;
}
