#include "host/dropped_api.h"

#include <string.h>

#include "check/rules/rules.h"
#include "finding/findings.h"

typedef struct {
    const tw_dropped_use *use;
    tw_source_lines *lines;
} located_use;

typedef TW_LIST(located_use) use_list;

static bool share_a_line(const tw_dropped_use *a, const tw_dropped_use *b) {
    return a->line == b->line && strcmp(a->file, b->file) == 0;
}

/* The threads of a compute kernel mostly make the same uses. */
static void add_new_use(tw_arena *arena, use_list *list, located_use found) {
    for (size_t i = 0; i < list->count; i++) {
        if (share_a_line(list->items[i].use, found.use) && strcmp(list->items[i].use->name, found.use->name) == 0) {
            return;
        }
    }
    TW_LIST_APPEND_IN(arena, list, found);
}

static const char *describe_line(tw_arena *arena, const use_list *list, const tw_dropped_use *place) {
    const char *message = "";
    for (size_t i = 0; message && i < list->count; i++) {
        const tw_dropped_use *use = list->items[i].use;
        if (share_a_line(use, place)) {
            message = tw_arena_format(arena, "%s%s%s %s%s: %s", message, *message ? "; " : "", use->name,
                                      *use->release ? "was dropped in ttnn " : "is in no release of ttnn", use->release,
                                      use->advice);
        }
    }
    return message;
}

static void warn(tw_arena *arena, const use_list *list, located_use at, tw_findings *findings) {
    const char *text = tw_source_lines_text(at.lines, at.use->file, at.use->line);
    const tw_site site = {at.use->file, at.use->line, text ? text + strspn(text, " \t") : "", "", false};
    const tw_finding finding = {.rule = tw_rule_name(TW_RULE_DROPPED_API),
                                .severity = TW_SEVERITY_WARNING,
                                .message = describe_line(arena, list, at.use),
                                .help = "it runs here, but does not build with ttnn 0.81.1",
                                .sites = &site,
                                .sites_count = 1};
    if (finding.message && !(tw_rules_allowed_by(site.text) >> TW_RULE_DROPPED_API & 1)) {
        tw_findings_add(findings, &finding, TW_NO_CORE);
    }
}

bool tw_warn_of_dropped_api(const tw_device *device, const tw_built_kernel *built, uint32_t kernels,
                            tw_findings *findings) {
    if (device->settings.options.checks == TW_CHECKS_OFF || device->settings.rules_off >> TW_RULE_DROPPED_API & 1) {
        return true;
    }
    tw_arena arena = {0};
    use_list list = {0};
    for (const tw_built_kernel *kernel = built; kernel < built + kernels; kernel++) {
        for (uint32_t i = 0; i < kernel->count; i++) {
            for (size_t use = 0; use < kernel->dropped_counts[i]; use++) {
                add_new_use(&arena, &list, (located_use){&kernel->dropped[i][use], kernel->binaries[i]->info.lines});
            }
        }
    }
    for (size_t i = 0; i < list.count; i++) {
        warn(&arena, &list, list.items[i], findings);
    }
    const bool is_complete = !arena.failed;
    tw_arena_free(&arena);
    return is_complete;
}
