/* What happened when in a launch, kept for the profile and the traces. A listener that every launch has, so it only
 * appends; everything else is done when somebody asks. */
#pragma once

#include "base/arena.h"
#include "base/list.h"
#include "debuginfo/source_lines.h"
#include "sim/chip_view.h"
#include "sim/code_info.h"
#include "tilewright/profile.h"

enum { TW_MOST_RECORDS = 1 << 20, TW_MOST_OPEN_ZONES = 16 }; /* of each list; on one processor */

typedef enum { TW_SPAN_STALL, TW_SPAN_UNPACK, TW_SPAN_MATRIX, TW_SPAN_VECTOR, TW_SPAN_PACK } tw_span_kind;

/* A time in which a processor was blocked, or its unit worked for one line. Those of a processor never overlap. */
typedef struct {
    uint64_t start, end;
    uint32_t pc;
    uint16_t processor;
    uint8_t kind; /* tw_span_kind */
    /* Of a stall: */
    uint8_t wait;            /* tw_wait_kind */
    uint32_t cause_transfer; /* 1 + an index into `transfers`, or 0 */
    uint32_t cause_pc;
    uint16_t cause_processor;
    uint16_t object; /* the CB */
} tw_time_span;

typedef struct {
    uint64_t issued, landed;
    uint32_t pc, bytes;
    uint16_t processor;
    uint8_t noc, virtual_channel;
    bool is_multicast;
    uint8_t kind; /* tw_transfer_kind */
    uint8_t receivers;
    tw_endpoint remote; /* of a multicast, the farthest */
    tw_xy start, end;   /* a multicast's corners, physical */
} tw_recorded_transfer;

/* What every span needs comes first. */
typedef struct {
    uint64_t blocked, unit;
    uint64_t spans_end;
    uint32_t last_span, last_pc;
    uint8_t last_kind;
    bool is_unfinished;
    uint32_t end_pc;
    uint64_t end;
    const char *kernel; /* NULL for a processor that had none */
    tw_source_lines *lines;
    uint32_t open_zones;
    struct tw_open_zone {
        const char *name;
        uint64_t start;
    } * zones;
} tw_recorded_processor;

typedef struct {
    tw_listener listener;
    const tw_chip_spec *chip;
    tw_arena arena;
    bool failed; /* for want of memory */
    bool dropped_events, dropped_zones;
    uint64_t cycles;
    uint32_t matmul_phases; /* the most of any binary; see tw_code_info */
    TW_LIST(tw_time_span) spans;
    TW_LIST(tw_recorded_transfer) transfers;
    TW_LIST(tw_zone) zones;
    TW_LIST(struct tw_recorded_binary {
        const tw_code_info *code; /* only to be compared */
        const char *kernel;
        tw_source_lines *lines;
    })
    binaries;
    TW_LIST(struct tw_zone_name {
        const char *literal;
        const char *copy;
    })
    names;
    tw_chip_load load;
    uint32_t *order, *firsts; /* see tw_recording_sort */
    uint32_t processor_count;
    tw_recorded_processor processors[];
} tw_recording;

typedef struct {
    size_t spans, transfers;
} tw_record_counts;

/* It starts with room for `expected`, which saves moving the records as they grow. NULL if there is no memory. */
tw_recording *tw_recording_create(const tw_chip_spec *chip, tw_record_counts expected);
void tw_recording_destroy(tw_recording *recording);

/* Before the launch, for each binary. It keeps its source lines alive. */
void tw_recording_add_binary(tw_recording *recording, const tw_code_info *code);
void tw_recording_finish(tw_recording *recording, tw_chip_view *chip, uint64_t cycles);
/* Whether a source line could not be looked up for want of memory, since this was last asked. */
bool tw_recording_lost_lines(const tw_recording *recording);

/* Afterwards the spans of processor p, in order of time, are those named by order[firsts[p]] up to order[firsts[p +
 * 1]]. False if there is no memory. */
bool tw_recording_sort(tw_recording *recording);

static inline const tw_time_span *tw_span_at(const tw_recording *recording, uint32_t place) {
    return &recording->spans.items[recording->order[place]];
}

static inline tw_core tw_logical_core(const tw_chip_spec *chip, uint32_t core) {
    return (tw_core){(uint8_t)(core % chip->grid_x), (uint8_t)(core / chip->grid_x)};
}
