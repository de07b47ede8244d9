#include <inttypes.h>
#include <string.h>

#include "base/modes.h"
#include "base/numbers.h"
#include "base/text_stream.h"
#include "report/profile/labels.h"
#include "report/profile/profile.h"

enum { SHARES_SHOWN = 12 };

static double percent(uint64_t part, uint64_t whole) { return whole ? 100.0 * (double)part / (double)whole : 0; }

static void print_limits(FILE *out, const tw_profile *profile, uint32_t megahertz) {
    const tw_limit *tightest = &profile->limits[0];
    fprintf(out, "Predicted time on the card: %.2f us (%" PRIu64 " cycles)\n", (double)profile->cycles / megahertz,
            profile->cycles);
    if (profile->doubt) {
        fprintf(out, "Distrust this time: %.0f%% of it is %s, which is predicted badly.\n",
                percent(profile->doubt_cycles, profile->cycles), profile->doubt);
    }
    fprintf(out, "Bound by: %s", tw_bound_name(profile->bound));
    if (tightest->cycles) {
        fprintf(out, ". The launch takes %.2f times its tightest limit",
                (double)profile->cycles / (double)tightest->cycles);
    }
    fprintf(out, ".\n\n%-11s %10s %6s\n", "Busiest", "cycles", "share");
    for (const tw_limit *limit = tightest; limit < tightest + TW_BOUND_WAITING && limit->cycles; ++limit) {
        fprintf(out, "%-11s %10" PRIu64 " %5.0f%%  %s\n", tw_bound_name(limit->bound), limit->cycles,
                percent(limit->cycles, profile->cycles), limit->where);
    }
}

static bool is_same_role(const tw_processor_time *a, const tw_processor_time *b) {
    return a->processor == b->processor && strcmp(a->kernel, b->kernel) == 0;
}

/* One row for all the processors of a kind that run one kernel. */
static void print_processors(FILE *out, const tw_profile *profile) {
    const tw_processor_time *all = profile->processors;
    fprintf(out, "\n%-9s %5s %10s %10s %12s\n", "Processor", "cores", "most busy", "mean busy", "mean blocked");
    for (uint32_t first = 0; first < profile->processors_count; ++first) {
        uint64_t count = 0;
        uint64_t most = 0;
        uint64_t busy = 0;
        uint64_t blocked = 0;
        for (uint32_t i = 0; i < profile->processors_count && !(i < first && is_same_role(&all[i], &all[first])); ++i) {
            if (is_same_role(&all[i], &all[first])) {
                ++count;
                most = tw_max64(most, all[i].busy_cycles);
                busy += all[i].busy_cycles;
                blocked += all[i].blocked_cycles;
            }
        }
        if (count) {
            fprintf(out, "%-9s %5" PRIu64 " %10" PRIu64 " %10" PRIu64 " %12" PRIu64 "  %s\n", all[first].processor,
                    count, most, busy / count, blocked / count, tw_file_name(all[first].kernel));
        }
    }
}

static void print_critical_path(FILE *out, const tw_recording *recording, const tw_profile *profile) {
    if (recording->dropped_events) {
        fprintf(out, "\nThere is no critical path, as the launch had more than %d events of one kind.\n",
                TW_MOST_RECORDS);
        return;
    }
    fprintf(out, "\n%-14s %7s %6s\n", "Critical path", "cycles", "share");
    uint64_t rest = 0;
    for (uint32_t i = 0; i < profile->critical_path_count; ++i) {
        const tw_path_share *share = &profile->critical_path[i];
        if (i >= SHARES_SHOWN) {
            rest += share->cycles;
            continue;
        }
        fprintf(out, "%-14s %7" PRIu64 " %5.0f%%  %s:%u  %s\n", share->activity, share->cycles,
                percent(share->cycles, profile->cycles), tw_file_name(share->file), share->line, share->text);
    }
    if (rest) {
        fprintf(out, "%-14s %7" PRIu64 " %5.0f%%\n", "other lines", rest, percent(rest, profile->cycles));
    }
}

static void print_zones(FILE *out, const tw_recording *recording, const tw_zone_totals *zones) {
    if (zones->count) {
        fprintf(out, "\n%-9s %10s %10s %10s\n", "Passages", "least", "mean", "most");
    }
    for (size_t i = 0; i < zones->count; ++i) {
        const tw_zone_total *zone = &zones->items[i];
        fprintf(out, "%9" PRIu64 " %10" PRIu64 " %10" PRIu64 " %10" PRIu64 "  zone %s, on %s\n", zone->passages,
                zone->least, zone->cycles / zone->passages, zone->most, zone->name, zone->processor);
    }
    if (recording->dropped_zones) {
        fputs("Some passages of zones were not kept.\n", out);
    }
}

char *tw_profile_text(const tw_recording *recording, const tw_analysis *analysis) {
    const tw_profile *profile = &analysis->shown;
    tw_text_stream stream;
    FILE *out = tw_text_open(&stream);
    if (!out) {
        return NULL;
    }
    const tw_modes callers = tw_set_standard_modes();
    print_limits(out, profile, recording->chip->megahertz);
    print_processors(out, profile);
    print_critical_path(out, recording, profile);
    print_zones(out, recording, &analysis->zones);
    tw_restore_modes(&callers);
    return tw_text_close(&stream);
}
