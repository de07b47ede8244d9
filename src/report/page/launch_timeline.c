/* The processors of a launch, and for the cores that matter most their spans, zones and part of the critical path. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/page/page.h"

typedef struct {
    uint32_t core;
    bool is_stuck;
    uint64_t critical_cycles;
} ranked_core;

typedef struct {
    tw_json_file *file;
    const tw_launch_page *page;
    tw_line_table lines;
    TW_LIST(tw_label) labels;
    bool is_drawn[TW_MAX_TENSIX_CORES];
} timeline;

static bool is_stuck(const tw_launch_page *page, uint32_t id) {
    return page->has_hung && page->recording->processors[id].is_unfinished;
}

static int by_interest(const void *left, const void *right) {
    const ranked_core *a = left;
    const ranked_core *b = right;
    if (a->is_stuck != b->is_stuck) {
        return b->is_stuck - a->is_stuck;
    }
    if (a->critical_cycles != b->critical_cycles) {
        return a->critical_cycles < b->critical_cycles ? 1 : -1;
    }
    return (int)a->core - (int)b->core;
}

static void rank_cores(const tw_launch_page *page, ranked_core *cores) {
    for (uint32_t id = 0; id < page->recording->processor_count; ++id) {
        cores[tw_core_of(id)].core = tw_core_of(id);
        cores[tw_core_of(id)].is_stuck |= is_stuck(page, id);
    }
    const tw_path *path = &page->analysis->path;
    for (const tw_path_step *step = path->items; path->count && step < path->items + path->count; ++step) {
        cores[tw_core_of(step->processor)].critical_cycles += step->end - step->start;
    }
    qsort(cores, tw_chip_cores(page->recording->chip), sizeof *cores, by_interest);
}

static size_t label_index(timeline *t, const tw_time_span *span) {
    const tw_label label = tw_span_label(span);
    size_t index = 0;
    while (index < t->labels.count && strcmp(t->labels.items[index].text, label.text) != 0) {
        ++index;
    }
    tw_label *added = index == t->labels.count ? TW_LIST_ADD(&t->labels) : NULL;
    if (added) {
        *added = label;
    }
    t->file->failed |= index == t->labels.count;
    return index;
}

/* Four numbers for each span: the cycles since the last, its own, its label and its line. */
static void write_spans(timeline *t, uint32_t id) {
    const tw_recording *recording = t->page->recording;
    uint64_t last = 0;
    for (uint32_t place = recording->firsts[id]; place < recording->firsts[id + 1]; ++place) {
        const tw_time_span *span = tw_span_at(recording, place);
        fprintf(t->file->out, "%s%" PRIu64 ",%" PRIu64 ",%zu,%u", place > recording->firsts[id] ? "," : "",
                span->start - last, span->end - span->start, label_index(t, span),
                tw_line_index(&t->lines, recording, id, span->pc));
        last = span->end;
    }
}

static void write_rows(timeline *t) {
    const tw_recording *recording = t->page->recording;
    ranked_core cores[TW_MAX_TENSIX_CORES] = {0};
    rank_cores(t->page, cores);
    const bool is_whole = !recording->dropped_events && !recording->dropped_zones;
    size_t spans = 0;
    const char *separator = "";
    for (uint32_t i = 0; is_whole && spans < t->page->enough_spans && i < tw_chip_cores(recording->chip); ++i) {
        t->is_drawn[cores[i].core] = true;
        for (uint32_t id = tw_processor_on(cores[i].core, 0); tw_core_of(id) == cores[i].core; ++id) {
            if (recording->processors[id].kernel) {
                fprintf(t->file->out, "%s[%u,[", separator, id);
                write_spans(t, id);
                fputs("]]", t->file->out);
                spans += recording->firsts[id + 1] - recording->firsts[id];
                separator = ",\n";
            }
        }
    }
}

static void write_zone(timeline *t, uint32_t id, const char *name, uint64_t start, uint64_t end) {
    if (t->is_drawn[tw_core_of(id)]) {
        tw_json_item(t->file,
                     json_pack("[i, o, o, o]", id, tw_json_count(start), tw_json_count(end), tw_json_text(name)));
    }
}

/* Those that a failure left open last to the end. */
static void write_zones(timeline *t) {
    const tw_recording *recording = t->page->recording;
    for (size_t i = 0; i < recording->zones.count; ++i) {
        const tw_zone *zone = &recording->zones.items[i];
        write_zone(t, tw_zone_processor(recording, zone), zone->name, zone->start, zone->start + zone->cycles);
    }
    for (uint32_t id = 0; id < recording->processor_count; ++id) {
        const tw_recorded_processor *processor = &recording->processors[id];
        for (uint32_t depth = 0; depth < processor->open_zones && depth < TW_MOST_OPEN_ZONES; ++depth) {
            write_zone(t, id, processor->zones[depth].name, processor->zones[depth].start, processor->end);
        }
    }
}

static void write_processors(timeline *t) {
    const tw_recording *recording = t->page->recording;
    for (uint32_t id = 0; id < recording->processor_count; ++id) {
        const tw_recorded_processor *processor = &recording->processors[id];
        if (processor->kernel) {
            json_t *stuck_line = is_stuck(t->page, id)
                                     ? tw_json_count(tw_line_index(&t->lines, recording, id, processor->end_pc))
                                     : json_null();
            tw_json_item(t->file,
                         json_pack("[i, s, o, o, o, o]", id, tw_processor_label(recording, id).text,
                                   tw_json_text(tw_file_name(processor->kernel)), tw_json_count(processor->end),
                                   tw_json_count(processor->blocked), stuck_line));
        }
    }
}

void tw_write_launch_timeline(tw_json_file *file, const tw_launch_page *page) {
    timeline t = {.file = file, .page = page};
    tw_json_raw(file, "\"processors\":[");
    write_processors(&t);
    tw_json_raw(file, "],\"rows\":[");
    write_rows(&t);
    tw_json_raw(file, "],\"zones\":[");
    write_zones(&t);
    tw_json_raw(file, "],\"path\":[");
    for (size_t i = 0; i < page->analysis->path.count; ++i) {
        const tw_path_step *step = &page->analysis->path.items[i];
        if (t.is_drawn[tw_core_of(step->processor)]) {
            tw_json_item(file,
                         json_pack("[i, o, o]", step->processor, tw_json_count(step->start), tw_json_count(step->end)));
        }
    }
    tw_json_raw(file, "],\"labels\":[");
    for (size_t i = 0; i < t.labels.count; ++i) {
        tw_json_item(file, json_string(t.labels.items[i].text));
    }
    tw_json_raw(file, "],\"lines\":[");
    for (size_t i = 0; i < t.lines.lines.count; ++i) {
        const tw_line *line = &t.lines.lines.items[i];
        tw_json_item(
            file, json_pack("[o, i, o]", tw_json_text(tw_file_name(line->file)), line->line, tw_json_text(line->text)));
    }
    tw_json_raw(file, "]");
    file->failed |= t.lines.failed;
    tw_line_table_free(&t.lines);
    free(t.labels.items);
}
