/* A core is a process, and each of its processors a thread. Zones have a track of their own, since they need not nest
 * with a unit's work, and so do the transfers that land. DRAM is one more process, with a thread for each bank. */
#include "report/profile/labels.h"
#include "report/trace/export.h"

enum { LANDINGS = 2 * TW_PROCESSORS_PER_CORE, TRACKS = 16 };

typedef struct {
    uint32_t process, track;
} lane;

typedef struct {
    tw_json_file *file;
    const tw_recording *recording;
    tw_line_table table;
    uint16_t named[TW_MAX_TENSIX_CORES + 1]; /* a bit for each track */
} trace;

static lane lane_of(uint32_t processor) {
    return (lane){processor / TW_PROCESSORS_PER_CORE, 2 * (processor % TW_PROCESSORS_PER_CORE)};
}

/* Perfetto wants numbers from 1, and each thread's to be the only one. */
static json_t *event_on(lane at, const char *phase, json_t *name) {
    return json_pack("{s:s, s:o, s:i, s:i}", "ph", phase, "name", name, "pid", at.process + 1, "tid",
                     1000 + at.process * TRACKS + at.track);
}

static void emit(trace *t, json_t *event, json_t *more) {
    t->file->failed |= json_object_update_new(event, more) != 0;
    tw_json_item(t->file, event);
}

static void describe(trace *t, lane at, const char *what, json_t *arguments) {
    emit(t, event_on(at, "M", json_string(what)), json_pack("{s:o}", "args", arguments));
}

static void name_lane(trace *t, lane at) {
    if (t->named[at.process] >> at.track & 1) {
        return;
    }
    const bool is_dram = at.process == TW_MAX_TENSIX_CORES;
    if (!t->named[at.process]) {
        const tw_label core = tw_core_label(tw_logical_core(t->recording->chip, at.process), NULL);
        describe(t, at, "process_name", json_pack("{s:s}", "name", is_dram ? "DRAM" : core.text));
        describe(t, at, "process_sort_index", json_pack("{s:i}", "sort_index", at.process));
    }
    t->named[at.process] |= (uint16_t)(1U << at.track);
    json_t *name = NULL;
    if (is_dram || at.track == LANDINGS) {
        name = is_dram ? json_sprintf("bank %u", at.track) : json_string("landings");
    } else {
        name = json_sprintf("%s%s", tw_processor_name(at.track / 2), at.track % 2 ? " zones" : "");
    }
    describe(t, at, "thread_name", json_pack("{s:o}", "name", name));
}

/* Whole nanoseconds, which is all that Perfetto keeps: rounding a start and a length apart would break nesting. */
static double microseconds(const trace *t, uint64_t cycle) {
    const uint64_t nanoseconds = cycle * 1000 / t->recording->chip->megahertz;
    return (double)nanoseconds / 1000;
}

static void slice(trace *t, lane at, json_t *name, uint64_t start, uint64_t end, json_t *arguments) {
    name_lane(t, at);
    const double from = microseconds(t, start);
    emit(t, event_on(at, "X", name),
         json_pack("{s:f, s:f, s:o}", "ts", from, "dur", microseconds(t, end) - from, "args", arguments));
}

static json_t *line_arguments(trace *t, uint32_t processor, uint32_t pc, const char *key, uint64_t value) {
    const uint32_t index = tw_line_index(&t->table, t->recording, processor, pc);
    if (t->table.failed) {
        return NULL;
    }
    const tw_line *line = &t->table.lines.items[index];
    return json_pack("{s:o, s:i, s:o, s:I}", "file", tw_json_text(line->file), "line", line->line, "code",
                     tw_json_text(line->text), key, (json_int_t)value);
}

static void write_processor(trace *t, uint32_t id) {
    const tw_recording *recording = t->recording;
    const tw_recorded_processor *processor = &recording->processors[id];
    slice(t, lane_of(id), tw_json_text(tw_file_name(processor->kernel)), 0, processor->end,
          json_pack("{s:I}", "cycles", (json_int_t)processor->end));
    for (uint32_t place = recording->firsts[id]; place < recording->firsts[id + 1]; ++place) {
        const tw_time_span *span = tw_span_at(recording, place);
        slice(t, lane_of(id), json_string(tw_span_label(span).text), span->start, span->end,
              line_arguments(t, id, span->pc, "cycles", span->end - span->start));
    }
}

static void write_zone(trace *t, const tw_zone *zone) {
    lane at = lane_of(tw_zone_processor(t->recording, zone));
    ++at.track;
    slice(t, at, tw_json_text(zone->name), zone->start, zone->start + zone->cycles,
          json_pack("{s:I}", "cycles", (json_int_t)zone->cycles));
}

/* An arrow goes from the call to where the bytes land: for a multicast, the farthest receiver. */
static void write_transfer(trace *t, size_t id) {
    const tw_recorded_transfer *transfer = &t->recording->transfers.items[id];
    const lane from = lane_of(transfer->processor);
    lane to = {transfer->kind == TW_TRANSFER_READ ? from.process : transfer->remote.index, LANDINGS};
    if (transfer->kind != TW_TRANSFER_READ && transfer->remote.is_dram) {
        to = (lane){TW_MAX_TENSIX_CORES, transfer->remote.index};
    }
    for (int lands = 0; lands <= 1; ++lands) {
        const uint64_t cycle = lands ? transfer->landed : transfer->issued;
        json_t *arguments = line_arguments(t, transfer->processor, transfer->pc, "bytes", transfer->bytes);
        name_lane(t, lands ? to : from);
        emit(t, event_on(lands ? to : from, "X", json_string(tw_transfer_name(transfer))),
             json_pack("{s:f, s:i, s:I, s:b, s:o}", "ts", microseconds(t, cycle), "dur", 0, "bind_id",
                       (json_int_t)id + 1, lands ? "flow_in" : "flow_out", true, "args", arguments));
    }
}

void tw_write_trace(tw_json_file *file, const tw_recording *recording) {
    trace t = {.file = file, .recording = recording};
    tw_json_raw(file, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    for (uint32_t id = 0; id < recording->processor_count; ++id) {
        if (recording->processors[id].kernel) {
            write_processor(&t, id);
        }
    }
    for (size_t i = recording->zones.count; i-- > 0;) { /* backwards, so that a zone comes before those inside it */
        write_zone(&t, &recording->zones.items[i]);
    }
    for (size_t i = 0; i < recording->transfers.count; ++i) {
        write_transfer(&t, i);
    }
    tw_json_raw(file, "\n]}\n");
    tw_line_table_free(&t.table);
}
