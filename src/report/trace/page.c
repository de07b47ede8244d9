/* The report is page.html with the launch's data after it, as JSON. The page's script puts that data into the document
 * as text only. */
#include <stdlib.h>

#include "report/profile/labels.h"
#include "report/trace/export.h"

__asm__(".pushsection .rodata\ntw_page_template: .incbin \"report/trace/page.html\"\n.byte 0\n.popsection");
extern const char tw_page_template[] __attribute__((visibility("hidden")));

static json_t *number(uint64_t value) { return json_integer((json_int_t)value); }

static void write_summary(tw_json_file *file, const tw_recording *recording, const tw_profile *profile) {
    tw_json_raw(file, "{\"summary\":");
    tw_json_item(
        file, json_pack("{s:s, s:i, s:o, s:s}", "chip", recording->chip->name, "megahertz", recording->chip->megahertz,
                        "cycles", number(profile->cycles), "bound", tw_bound_name(profile->bound)));
    tw_json_raw(file, ",\"limits\":[");
    for (const tw_limit *limit = profile->limits; limit < profile->limits + TW_BOUND_WAITING; ++limit) {
        tw_json_item(file, json_pack("[s, o, s]", tw_bound_name(limit->bound), number(limit->cycles), limit->where));
    }
    tw_json_raw(file, "],\"shares\":[");
    for (uint32_t i = 0; i < profile->critical_path_count; ++i) {
        const tw_path_share *share = &profile->critical_path[i];
        tw_json_item(file, json_pack("[s, o, o, i, o]", share->activity, number(share->cycles),
                                     tw_json_text(tw_file_name(share->file)), share->line, tw_json_text(share->text)));
    }
}

static void write_floor_plan(tw_json_file *file, const tw_recording *recording) {
    const tw_chip_spec *chip = recording->chip;
    tw_json_raw(file, "],\"cores\":[");
    for (uint32_t index = 0; index < tw_chip_cores(chip); ++index) {
        const tw_core core = tw_logical_core(chip, index);
        const tw_xy router = tw_core_physical(chip, core.x, core.y);
        tw_json_item(file, json_pack("[i, i, i, i]", core.x, core.y, router.x, router.y));
    }
    tw_json_raw(file, "],\"ports\":[");
    for (uint32_t port = 0; port < chip->dram_banks * TW_DRAM_PORTS; ++port) {
        const uint32_t bank = port / TW_DRAM_PORTS;
        const tw_xy router = tw_dram_physical(bank, port % TW_DRAM_PORTS);
        tw_json_item(file, json_pack("[i, i, i, o]", bank, router.x, router.y, number(recording->load.banks[bank])));
    }
    tw_json_raw(file, "],\"links\":[");
    for (uint32_t noc = 0; noc < TW_NOCS; ++noc) {
        for (uint32_t router = 0; router < TW_ROUTERS; ++router) {
            const uint64_t *load = recording->load.links[noc][router];
            tw_json_item(file, json_pack("[i, i, i, o, o]", noc, router % TW_ROUTERS_X, router / TW_ROUTERS_X,
                                         number(load[TW_LINK_X]), number(load[TW_LINK_Y])));
        }
    }
}

static void write_timeline(tw_json_file *file, const tw_recording *recording, const tw_path *path) {
    tw_line_table table = {0};
    tw_json_raw(file, "],\"processors\":[");
    for (uint32_t id = 0; id < recording->processor_count; ++id) {
        const tw_recorded_processor *processor = &recording->processors[id];
        if (processor->kernel) {
            tw_json_item(file, json_pack("[i, s, o, o, o]", id, tw_processor_label(recording, id).text,
                                         tw_json_text(tw_file_name(processor->kernel)), number(processor->end),
                                         number(processor->blocked)));
        }
    }
    tw_json_raw(file, "],\"spans\":[");
    for (uint32_t place = 0; place < recording->spans.count; ++place) {
        const tw_time_span *span = tw_span_at(recording, place);
        tw_json_item(file,
                     json_pack("[i, o, o, s, i]", span->processor, number(span->start), number(span->end),
                               tw_span_label(span).text, tw_line_index(&table, recording, span->processor, span->pc)));
    }
    tw_json_raw(file, "],\"path\":[");
    for (size_t i = 0; i < path->count; ++i) {
        tw_json_item(file, json_pack("[i, o, o]", path->items[i].processor, number(path->items[i].start),
                                     number(path->items[i].end)));
    }
    tw_json_raw(file, "],\"lines\":[");
    for (size_t i = 0; i < table.lines.count; ++i) {
        const tw_line *line = &table.lines.items[i];
        tw_json_item(
            file, json_pack("[o, i, o]", tw_json_text(tw_file_name(line->file)), line->line, tw_json_text(line->text)));
    }
    file->failed |= table.failed;
    tw_line_table_free(&table);
}

/* For each group of cores that are alike, its text and its regions. */
static void write_l1(tw_json_file *file, const tw_l1_map *map) {
    tw_json_raw(file, "],\"l1\":[");
    for (uint32_t core = 0; core < tw_chip_cores(map->chip); ++core) {
        if (!tw_l1_leads_group(map, core)) {
            continue;
        }
        size_t count = 0;
        tw_region *regions = tw_l1_regions(map, core, &count);
        char *text = regions ? tw_l1_group_text(map, core) : NULL;
        json_t *list = json_array();
        for (size_t i = 0; regions && i < count; ++i) {
            const tw_region region = regions[i];
            file->failed |=
                json_array_append_new(list, json_pack("[s, o, o, s]", tw_region_kind_name(region.kind),
                                                      number(region.address), number(region.bytes), region.name)) != 0;
        }
        tw_json_item(file, json_pack("[s, o]", text, list));
        free(text);
        free(regions);
    }
}

void tw_write_page(tw_json_file *file, const tw_recording *recording, const tw_analysis *analysis, const tw_l1_map *l1,
                   const tw_findings *findings) {
    tw_json_raw(file, tw_page_template);
    tw_json_raw(file, "<script id=\"data\" type=\"application/json\">");
    write_summary(file, recording, &analysis->shown);
    write_floor_plan(file, recording);
    write_timeline(file, recording, &analysis->path);
    write_l1(file, l1);
    tw_json_raw(file, "],\"zones\":[");
    for (size_t i = 0; i < recording->zones.count; ++i) {
        tw_json_item(file, json_pack("[o, o]", tw_json_text(recording->zones.items[i].name),
                                     number(recording->zones.items[i].cycles)));
    }
    tw_json_raw(file, "],\"findings\":[");
    for (size_t i = 0; i < tw_findings_count(findings); ++i) {
        const tw_finding *finding = tw_findings_at(findings, i);
        char *text = tw_finding_text(finding);
        tw_json_item(file, json_pack("[s, o]", tw_severity_name(finding->severity), text ? tw_json_text(text) : NULL));
        tw_text_free(text);
    }
    tw_json_raw(file, "]}</script>\n");
}
