#include "report/profile/profile.h"

#include <stdlib.h>
#include <string.h>

#include "report/profile/doubt.h"
#include "report/profile/labels.h"
#include "spec/costs.h"

const char *tw_bound_name(tw_bound bound) {
    static const char *const names[] = {"DRAM", "NoC link", "unpack", "math", "pack", "processor", "waiting"};
    return names[bound];
}

/* Raises a limit, and returns whether it then needs a new name. */
static bool tighten(tw_analysis *analysis, tw_bound bound, uint64_t cycles) {
    tw_limit *limit = &analysis->shown.limits[bound];
    const bool tighter = cycles > limit->cycles;
    limit->cycles = tighter ? cycles : limit->cycles;
    return tighter && !analysis->is_nameless;
}

static void time_processors(const tw_recording *recording, tw_analysis *analysis) {
    tw_profile *profile = &analysis->shown;
    tw_processor_time *times = TW_ARENA_NEW(&analysis->arena, tw_processor_time, recording->processor_count);
    profile->processors = times;
    for (uint32_t id = 0; times && id < recording->processor_count; ++id) {
        const tw_recorded_processor *processor = &recording->processors[id];
        const tw_processor_kind kind = id % TW_PROCESSORS_PER_CORE;
        if (!processor->kernel) {
            continue;
        }
        const tw_core core = tw_logical_core(recording->chip, id / TW_PROCESSORS_PER_CORE);
        const uint64_t busy = processor->end - processor->blocked;
        times[profile->processors_count++] = (tw_processor_time){core, tw_processor_name(kind), processor->kernel,
                                                                 busy, processor->blocked,      processor->unit};
        const uint64_t running = tw_max64(busy - processor->unit, TW_COST_KERNEL_START) - TW_COST_KERNEL_START;
        if (tighten(analysis, TW_BOUND_PROCESSOR, running)) {
            profile->limits[TW_BOUND_PROCESSOR].where =
                tw_arena_format(&analysis->arena, "%s", tw_processor_label(recording, id).text);
        }
        const tw_bound unit = TW_BOUND_UNPACK + kind - TW_UNPACK;
        if (kind >= TW_UNPACK && tighten(analysis, unit, processor->unit)) {
            profile->limits[unit].where = tw_arena_format(&analysis->arena, "%s", tw_core_label(core, NULL).text);
        }
    }
}

static void time_network(const tw_recording *recording, tw_analysis *analysis) {
    const tw_chip_load *load = &recording->load;
    static const char *const links[TW_NOCS][TW_LINKS_PER_ROUTER] = {{"+x from", "+y from", "into", "out of"},
                                                                    {"-x from", "-y from", "into", "out of"}};
    tw_limit *limits = analysis->shown.limits;
    for (uint32_t bank = 0; bank < TW_MAX_DRAM_BANKS; ++bank) {
        if (tighten(analysis, TW_BOUND_DRAM, load->banks[bank])) {
            limits[TW_BOUND_DRAM].where = tw_arena_format(&analysis->arena, "bank %u", bank);
        }
    }
    for (uint32_t noc = 0; noc < TW_NOCS; ++noc) {
        for (uint32_t router = 0; router < TW_ROUTERS; ++router) {
            for (uint32_t link = 0; link < TW_LINKS_PER_ROUTER; ++link) {
                if (tighten(analysis, TW_BOUND_NOC_LINK, load->links[noc][router][link])) {
                    const tw_xy at = {(uint8_t)(router % TW_ROUTERS_X), (uint8_t)(router / TW_ROUTERS_X)};
                    limits[TW_BOUND_NOC_LINK].where =
                        tw_arena_format(&analysis->arena, "NoC %u, %s %s", noc, links[noc][link],
                                        tw_router_label(recording->chip, at).text);
                }
            }
        }
    }
}

static int larger_first(uint64_t a, uint64_t b) { return (a < b) - (a > b); }

static int by_tightness(const void *left, const void *right) {
    const tw_limit *a = left;
    const tw_limit *b = right;
    return a->cycles != b->cycles ? larger_first(a->cycles, b->cycles) : (int)a->bound - (int)b->bound;
}

static int by_share(const void *left, const void *right) {
    const tw_path_share *a = left;
    const tw_path_share *b = right;
    return a->cycles != b->cycles ? larger_first(a->cycles, b->cycles) : larger_first(b->line, a->line);
}

static bool share_by_line(const tw_recording *recording, tw_analysis *analysis) {
    TW_LIST(tw_path_share) shares = {0};
    tw_line_table table = {0};
    for (size_t i = 0; i < analysis->path.count; ++i) {
        const tw_path_step *step = &analysis->path.items[i];
        const uint32_t index = tw_line_index(&table, recording, step->processor, step->pc);
        table.failed |= !TW_LIST_RESERVE(&shares, shares.count + 1);
        if (table.failed) {
            break;
        }
        const tw_line *line = &table.lines.items[index];
        tw_path_share *share = shares.items;
        while (share < shares.items + shares.count && (share->file != line->file || share->line != line->line ||
                                                       strcmp(share->activity, step->activity) != 0)) {
            ++share;
        }
        if (share == shares.items + shares.count) {
            shares.items[shares.count++] = (tw_path_share){line->file, line->line, line->text, step->activity, 0};
        }
        share->cycles += step->end - step->start;
    }
    tw_path_share *kept = tw_arena_copy(&analysis->arena, shares.items, shares.count * sizeof *shares.items);
    if (kept) {
        qsort(kept, shares.count, sizeof *kept, by_share);
    }
    analysis->shown.critical_path = kept;
    analysis->shown.critical_path_count = (uint32_t)shares.count;
    free(shares.items);
    tw_line_table_free(&table);
    return !table.failed;
}

static void find_limits(const tw_recording *recording, tw_analysis *analysis) {
    tw_profile *profile = &analysis->shown;
    profile->cycles = recording->cycles;
    for (tw_bound bound = TW_BOUND_DRAM; bound < TW_BOUND_WAITING; ++bound) {
        profile->limits[bound] = (tw_limit){bound, "", 0};
    }
    time_processors(recording, analysis);
    time_network(recording, analysis);
    qsort(profile->limits, TW_BOUND_WAITING, sizeof *profile->limits, by_tightness);
    profile->bound = 2 * profile->limits[0].cycles > profile->cycles ? profile->limits[0].bound : TW_BOUND_WAITING;
}

bool tw_find_bound(const tw_recording *recording, tw_bound *bound) {
    tw_analysis analysis = {.is_nameless = true};
    find_limits(recording, &analysis);
    *bound = analysis.shown.bound;
    const bool complete = !analysis.arena.failed;
    tw_arena_free(&analysis.arena);
    return complete;
}

tw_analysis *tw_analyse(tw_recording *recording) {
    tw_analysis *analysis = calloc(1, sizeof *analysis);
    if (!analysis) {
        return NULL;
    }
    find_limits(recording, analysis);
    const bool walked = tw_recording_sort(recording) &&
                        (recording->dropped_events || tw_find_critical_path(recording, &analysis->path));
    if (!walked || !share_by_line(recording, analysis) ||
        !tw_add_up_zones(recording, &analysis->arena, &analysis->zones) || analysis->arena.failed ||
        tw_recording_lost_lines(recording)) {
        tw_analysis_destroy(analysis);
        return NULL;
    }
    tw_find_doubt(recording, &analysis->path, &analysis->shown);
    return analysis;
}

void tw_analysis_destroy(tw_analysis *analysis) {
    if (analysis) {
        free(analysis->path.items);
        tw_arena_free(&analysis->arena);
        free(analysis);
    }
}
