#include "report/profile/recording.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/pool.h"
#include "tile/formats/job.h"

/* Work for one line with no more than this between its parts is one span. */
enum { MERGED_GAP_CYCLES = 4 };
enum { PREFETCH_DISTANCE = 8 * TW_CACHE_LINE };

#define HAS_ROOM(recording, list, dropped)                                                                       \
    ((list)->count < TW_MOST_RECORDS ? TW_LIST_RESERVE(list, (list)->count + 1) || !((recording)->failed = true) \
                                     : !((recording)->dropped = true))

static void note_start(tw_listener *self, const tw_event *event) {
    tw_recording *recording = (tw_recording *)self;
    const tw_processor_state *state = event->processor;
    tw_recorded_processor *processor = &recording->processors[state->id];
    if (state->kind == TW_MATH && state->code) {
        recording->matmul_phases = tw_max(recording->matmul_phases, state->code->matmul_phases);
    }
    processor->kernel = "(unknown)"; /* its work counts all the same */
    for (size_t i = 0; i < recording->binaries.count; ++i) {
        if (recording->binaries.items[i].code == state->code) {
            processor->kernel = recording->binaries.items[i].kernel;
            processor->lines = recording->binaries.items[i].lines;
        }
    }
}

/* Gives the span's record for the caller to complete, or NULL if it has none of its own. A pc of 0 stands for the
 * processor's own. */
static inline __attribute__((always_inline)) tw_time_span *add_span(tw_recording *recording,
                                                                    const tw_processor_state *state, tw_span_kind kind,
                                                                    uint64_t start, uint64_t end, uint32_t pc) {
    tw_recorded_processor *processor = &recording->processors[state->id];
    start = tw_max64(start, processor->spans_end); /* the two unpackers work side by side */
    pc = pc ? pc : state->pc;
    if (end <= start) {
        return NULL;
    }
    const bool continues = kind != TW_SPAN_STALL && kind == processor->last_kind && pc == processor->last_pc &&
                           start <= processor->spans_end + MERGED_GAP_CYCLES;
    processor->spans_end = end;
    *(kind == TW_SPAN_STALL ? &processor->blocked : &processor->unit) += end - start;
    if (continues) {
        recording->spans.items[processor->last_span].end = end;
        return NULL;
    }
    if (!HAS_ROOM(recording, &recording->spans, dropped_events)) {
        return NULL;
    }
    processor->last_span = (uint32_t)recording->spans.count;
    processor->last_kind = (uint8_t)kind;
    processor->last_pc = pc;
    tw_time_span *span = &recording->spans.items[recording->spans.count++];
    tw_prefetch_to_write(span, PREFETCH_DISTANCE);
    *span =
        (tw_time_span){.start = start, .end = end, .pc = pc, .processor = (uint16_t)state->id, .kind = (uint8_t)kind};
    return span;
}

static inline __attribute__((always_inline)) void add_stall(tw_recording *recording, const tw_processor_state *state,
                                                            const tw_stall_event *stall, uint64_t end) {
    tw_time_span *span = add_span(recording, state, TW_SPAN_STALL, stall->since, end, 0);
    if (span) {
        span->wait = (uint8_t)stall->wait.kind;
        span->cause_transfer = stall->cause.transfer <= recording->transfers.count ? stall->cause.transfer : 0;
        span->cause_pc = stall->cause.pc;
        span->cause_processor = (uint16_t)stall->cause.processor;
        span->object = (uint16_t)stall->wait.object;
    }
}

static void note_stall(tw_listener *self, const tw_event *event) {
    add_stall((tw_recording *)self, event->processor, &event->stall, event->cycle);
}

static void note_vector_run(tw_listener *self, const tw_event *event) {
    const tw_busy_event *busy = &event->busy;
    add_span((tw_recording *)self, event->processor, TW_SPAN_VECTOR, busy->start, busy->end, busy->pc);
}

static void note_work(tw_listener *self, const tw_event *event) {
    const tw_work_event *work = &event->work;
    add_span((tw_recording *)self, event->processor, (tw_span_kind)(TW_SPAN_UNPACK + work->unit), work->start,
             work->end, 0);
}

static void note_job(tw_listener *self, const tw_event *event) {
    static const uint8_t kinds[] = {[TW_JOB_UNPACK] = TW_SPAN_UNPACK,
                                    [TW_JOB_MATRIX] = TW_SPAN_MATRIX,
                                    [TW_JOB_VECTOR] = TW_SPAN_VECTOR,
                                    [TW_JOB_PACK] = TW_SPAN_PACK};
    const tw_job *job = event->job.job;
    if (job->kind != TW_JOB_CLEAR) {
        add_span((tw_recording *)self, event->processor, kinds[job->kind], event->job.start, event->job.end, 0);
    }
}

static void note_issue(tw_listener *self, const tw_event *event) {
    tw_recording *recording = (tw_recording *)self;
    const tw_transfer *transfer = event->transfer.transfer;
    if (transfer->id != recording->transfers.count || !HAS_ROOM(recording, &recording->transfers, dropped_events)) {
        return;
    }
    const uint32_t receivers = transfer->remote_count;
    tw_recorded_transfer *recorded = &recording->transfers.items[recording->transfers.count++];
    tw_prefetch_to_write(recorded, PREFETCH_DISTANCE);
    *recorded = (tw_recorded_transfer){.issued = event->cycle,
                                       .landed = event->cycle,
                                       .pc = event->processor->pc,
                                       .bytes = transfer->bytes,
                                       .processor = (uint16_t)event->processor->id,
                                       .noc = transfer->noc,
                                       .virtual_channel = transfer->virtual_channel,
                                       .is_multicast = transfer->is_multicast,
                                       .kind = (uint8_t)transfer->kind,
                                       .receivers = (uint8_t)receivers,
                                       .remote = receivers ? transfer->remotes[receivers - 1]
                                                           : (tw_endpoint){.index = (uint8_t)event->processor->core}};
    if (transfer->is_multicast) {
        recorded->start = (tw_xy){tw_physical_x(recording->chip, transfer->start.x), transfer->start.y};
        recorded->end = (tw_xy){tw_physical_x(recording->chip, transfer->end.x), transfer->end.y};
    }
}

static void note_landing(tw_listener *self, const tw_event *event) {
    const tw_recording *recording = (tw_recording *)self;
    if (event->transfer.transfer->id < recording->transfers.count) {
        recording->transfers.items[event->transfer.transfer->id].landed = event->cycle;
    }
}

static const char *zone_name(tw_recording *recording, const tw_event *event) {
    const char *literal = event->zone;
    for (size_t i = 0; i < recording->names.count; ++i) {
        if (recording->names.items[i].literal == literal) {
            return recording->names.items[i].copy;
        }
    }
    const char *copy = tw_arena_format(&recording->arena, "%s", literal ? literal : "(unnamed)");
    struct tw_zone_name *name = copy ? TW_LIST_ADD(&recording->names) : NULL;
    if (name) {
        *name = (struct tw_zone_name){literal, copy};
    }
    recording->failed |= !name;
    return copy;
}

static void note_zone(tw_listener *self, const tw_event *event) {
    tw_recording *recording = (tw_recording *)self;
    const tw_processor_state *state = event->processor;
    tw_recorded_processor *processor = &recording->processors[state->id];
    if (!processor->zones) {
        processor->zones = TW_ARENA_NEW(&recording->arena, struct tw_open_zone, TW_MOST_OPEN_ZONES);
    }
    const bool begins = event->kind == TW_EVENT_ZONE_BEGIN;
    if (!processor->zones || (!begins && !processor->open_zones)) {
        return;
    }
    const uint32_t depth = begins ? processor->open_zones++ : --processor->open_zones;
    if (depth >= TW_MOST_OPEN_ZONES) {
        recording->dropped_zones = true;
    } else if (begins) {
        processor->zones[depth] = (struct tw_open_zone){zone_name(recording, event), event->cycle};
    } else if (HAS_ROOM(recording, &recording->zones, dropped_zones)) {
        const struct tw_open_zone *open = &processor->zones[depth];
        recording->zones.items[recording->zones.count++] =
            (tw_zone){open->name, tw_logical_core(recording->chip, state->core), tw_processor_name(state->kind),
                      open->start, event->cycle - open->start};
    }
}

static const tw_listener listener = {.handlers = {[TW_EVENT_KERNEL_BEGIN] = note_start,
                                                  [TW_EVENT_STALL] = note_stall,
                                                  [TW_EVENT_TRANSFER_ISSUED] = note_issue,
                                                  [TW_EVENT_TRANSFER_LANDED] = note_landing,
                                                  [TW_EVENT_JOB] = note_job,
                                                  [TW_EVENT_SFPU_BUSY] = note_vector_run,
                                                  [TW_EVENT_UNIT_WORK] = note_work,
                                                  [TW_EVENT_ZONE_BEGIN] = note_zone,
                                                  [TW_EVENT_ZONE_END] = note_zone}};

tw_recording *tw_recording_create(const tw_chip_spec *chip, tw_record_counts expected) {
    const uint32_t processors = tw_chip_cores(chip) * TW_PROCESSORS_PER_CORE;
    tw_recording *recording = calloc(1, sizeof *recording + processors * sizeof *recording->processors);
    if (recording) {
        recording->chip = chip;
        recording->processor_count = processors;
        recording->listener = listener;
        recording->failed = !TW_LIST_RESERVE(&recording->spans, expected.spans) ||
                            !TW_LIST_RESERVE(&recording->transfers, expected.transfers);
    }
    return recording;
}

void tw_recording_destroy(tw_recording *recording) {
    if (!recording) {
        return;
    }
    for (size_t i = 0; i < recording->binaries.count; ++i) {
        tw_source_lines_destroy(recording->binaries.items[i].lines);
    }
    free(recording->spans.items);
    free(recording->transfers.items);
    free(recording->zones.items);
    free(recording->binaries.items);
    free(recording->names.items);
    tw_arena_free(&recording->arena);
    free(recording);
}

void tw_recording_add_binary(tw_recording *recording, const tw_code_info *code) {
    struct tw_recorded_binary *added = TW_LIST_ADD(&recording->binaries);
    if (added) {
        *added = (struct tw_recorded_binary){code, tw_arena_format(&recording->arena, "%s", code->kernel),
                                             tw_source_lines_retain(code->lines)};
    }
    recording->failed |= !added;
}

void tw_recording_finish(tw_recording *recording, tw_chip_view *chip, uint64_t cycles) {
    recording->cycles = cycles;
    chip->load(chip, &recording->load);
    for (uint32_t id = 0; id < recording->processor_count; ++id) {
        tw_recorded_processor *processor = &recording->processors[id];
        const tw_processor_state *state = processor->kernel ? chip->processor(chip, id) : NULL;
        if (!state) {
            continue;
        }
        if (state->wait.kind != TW_WAITS_FOR_NOTHING) { /* the launch failed, and it waited to the end */
            add_stall(recording, state, &(tw_stall_event){state->wait, state->cycle, {.processor = id}}, cycles);
        }
        processor->end = tw_max64(state->cycle, processor->spans_end);
        processor->end_pc = state->pc;
        processor->is_unfinished = !state->finished;
        recording->cycles = tw_max64(recording->cycles, processor->end);
    }
    recording->failed |= recording->arena.failed;
}

bool tw_recording_lost_lines(const tw_recording *recording) {
    bool lost = false;
    for (size_t i = 0; i < recording->binaries.count; ++i) {
        lost |= tw_source_lines_lost(recording->binaries.items[i].lines);
    }
    return lost;
}

bool tw_recording_sort(tw_recording *recording) {
    if (recording->order) {
        return true;
    }
    uint32_t *firsts = TW_ARENA_NEW(&recording->arena, uint32_t, recording->processor_count + 2);
    uint32_t *order = TW_ARENA_NEW(&recording->arena, uint32_t, recording->spans.count + 1);
    if (!firsts || !order) {
        return false;
    }
    for (size_t i = 0; i < recording->spans.count; ++i) {
        ++firsts[recording->spans.items[i].processor + 2];
    }
    for (uint32_t id = 0; id < recording->processor_count; ++id) {
        firsts[id + 2] += firsts[id + 1];
    }
    for (uint32_t i = 0; i < recording->spans.count; ++i) {
        order[firsts[recording->spans.items[i].processor + 1]++] = i;
    }
    recording->firsts = firsts;
    recording->order = order;
    return true;
}
