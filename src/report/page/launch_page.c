/* The data of a launch's page. */
#include <stdlib.h>

#include "report/page/page.h"

TW_EMBED(tw_common_template, "common.html");
TW_EMBED(tw_launch_template, "launch.html");

static void write_summary(tw_json_file *file, const tw_recording *recording, const tw_profile *profile) {
    tw_json_raw(file, "{\"summary\":");
    tw_json_item(
        file, json_pack("{s:b, s:s, s:i, s:o, s:s}", "isTooLong", recording->dropped_events || recording->dropped_zones,
                        "chip", recording->chip->name, "megahertz", recording->chip->megahertz, "cycles",
                        tw_json_count(profile->cycles), "bound", tw_bound_name(profile->bound)));
    tw_json_raw(file, ",\"doubts\":[");
    if (profile->doubt) {
        tw_json_item(file, json_pack("[s, o]", profile->doubt, tw_json_count(profile->doubt_cycles)));
    }
    tw_json_raw(file, "],\"limits\":[");
    for (const tw_limit *limit = profile->limits; limit < profile->limits + TW_BOUND_WAITING; ++limit) {
        tw_json_item(file,
                     json_pack("[s, o, s]", tw_bound_name(limit->bound), tw_json_count(limit->cycles), limit->where));
    }
    tw_json_raw(file, "],\"shares\":[");
    for (uint32_t i = 0; i < profile->critical_path_count; ++i) {
        const tw_path_share *share = &profile->critical_path[i];
        tw_json_item(file, json_pack("[s, o, o, i, o]", share->activity, tw_json_count(share->cycles),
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
        tw_json_item(file,
                     json_pack("[i, i, i, o]", bank, router.x, router.y, tw_json_count(recording->load.banks[bank])));
    }
    tw_json_raw(file, "],\"routers\":[");
    for (uint32_t router = 0; router < TW_ROUTERS; ++router) {
        const tw_xy at = {(uint8_t)(router % TW_ROUTERS_X), (uint8_t)(router / TW_ROUTERS_X)};
        tw_json_item(file, json_string(tw_router_label(chip, at).text));
    }
    tw_json_raw(file, "],\"links\":[");
    for (uint32_t noc = 0; noc < TW_NOCS; ++noc) {
        for (uint32_t router = 0; router < TW_ROUTERS; ++router) {
            const uint64_t *load = recording->load.links[noc][router];
            tw_json_item(file, json_pack("[i, i, i, o, o]", noc, router % TW_ROUTERS_X, router / TW_ROUTERS_X,
                                         tw_json_count(load[TW_LINK_X]), tw_json_count(load[TW_LINK_Y])));
        }
    }
}

/* For each group of cores that are alike, its text and its regions. */
static void write_l1(tw_json_file *file, const tw_l1_map *map) {
    tw_json_raw(file, "],\"l1\":[");
    for (uint32_t core = 0; map->chip && core < tw_chip_cores(map->chip); ++core) {
        if (!tw_l1_leads_group(map, core)) {
            continue;
        }
        size_t count = 0;
        tw_region *regions = tw_l1_regions(map, core, &count);
        char *text = regions ? tw_l1_group_text(map, core) : NULL;
        json_t *list = json_array();
        for (size_t i = 0; regions && i < count; ++i) {
            const tw_region region = regions[i];
            file->failed |= json_array_append_new(list, json_pack("[s, o, o, s]", tw_region_kind_name(region.kind),
                                                                  tw_json_count(region.address),
                                                                  tw_json_count(region.bytes), region.name)) != 0;
        }
        tw_json_item(file, json_pack("[s, o]", text, list));
        free(text);
        free(regions);
    }
}

void tw_write_launch_data(tw_json_file *file, const tw_launch_page *page) {
    write_summary(file, page->recording, &page->analysis->shown);
    write_floor_plan(file, page->recording);
    write_l1(file, page->l1);
    tw_json_raw(file, "],\"zoneTotals\":[");
    for (size_t i = 0; i < page->analysis->zones.count; ++i) {
        const tw_zone_total *zone = &page->analysis->zones.items[i];
        tw_json_item(file, json_pack("[o, s, o, o]", tw_json_text(zone->name), zone->processor,
                                     tw_json_count(zone->passages), tw_json_count(zone->cycles)));
    }
    tw_json_raw(file, "],\"findings\":[");
    for (size_t i = 0; i < tw_findings_count(page->findings); ++i) {
        const tw_finding *finding = tw_findings_at(page->findings, i);
        char *text = tw_finding_text(finding);
        tw_json_item(file, json_pack("[s, o]", tw_severity_name(finding->severity), text ? tw_json_text(text) : NULL));
        tw_text_free(text);
    }
    tw_json_raw(file, "],\"coverage\":");
    tw_json_item(file, json_integer(page->coverage));
    tw_json_raw(file, ",");
    tw_write_launch_timeline(file, page);
    tw_json_raw(file, "}");
}

void tw_write_launch_page(tw_json_file *file, const tw_launch_page *page) {
    tw_json_raw(file, tw_common_template);
    tw_json_raw(file, tw_launch_template);
    tw_json_raw(file, TW_OPEN_DATA);
    tw_write_launch_data(file, page);
    tw_json_raw(file, "</script>\n");
}
