#include "check/explain/reporter.h"

#include <string.h>

#include "base/numbers.h"
#include "check/explain/names.h"
#include "debuginfo/source_lines.h"

enum { MAX_INLINED = 32, PROLOGUE_INSTRUCTIONS = 256 };

/* What `reported` holds for a topic, other than 0 for one that is new. */
enum { SILENCED = 1, FIRST_HANDLE = 2 };

typedef TW_LIST(tw_site) site_array;

const char *tw_say(tw_check *check, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = tw_arena_vformat(&check->arena, format, arguments);
    va_end(arguments);
    return text ? text : "";
}

static void add_authors_places(tw_check *check, site_array *sites, tw_source_lines *lines, uint32_t pc) {
    tw_source_place places[MAX_INLINED];
    const size_t count = tw_source_lines_find(lines, pc, places, MAX_INLINED);
    for (size_t i = 0; i < count; i++) {
        if (!places[i].is_api) {
            const char *text = tw_source_lines_text(lines, places[i].file, places[i].line);
            TW_LIST_APPEND_IN(&check->arena, sites,
                              (tw_site){.file = places[i].file,
                                        .line = places[i].line,
                                        .text = text ? text + strspn(text, " \t") : "",
                                        .label = "",
                                        .is_caller = true});
        }
    }
}

static const char *name_side(tw_check *check, const tw_side *side) {
    const char *who = tw_name_processor(check, side->site.processor);
    return side->label ? tw_say(check, "%s: %s", who, side->label) : who;
}

static void add_side(tw_check *check, site_array *sites, const tw_side *side) {
    const tw_call_stack *stack = tw_stack_of(check, side->site);
    tw_source_lines *lines = stack->code->lines;
    if (!lines) {
        TW_LIST_APPEND_IN(&check->arena, sites,
                          (tw_site){.file = tw_say(check, "(a kernel with no source lines, at 0x%X)", stack->pc),
                                    .text = "",
                                    .label = name_side(check, side)});
        return;
    }
    const uint32_t first = sites->count;
    add_authors_places(check, sites, lines, stack->pc);
    for (uint32_t i = stack->depth; i-- > 0;) {
        add_authors_places(check, sites, lines, stack->callers[i]);
    }
    /* A kernel that is inlined into the start-up code has its prologue there. */
    for (uint32_t i = 1; sites->count == first && i < PROLOGUE_INSTRUCTIONS; i++) {
        add_authors_places(check, sites, lines, stack->pc + 4 * i);
    }
    if (sites->count > first) {
        sites->items[first].is_caller = false;
        sites->items[first].label = name_side(check, side);
    }
}

static void add_sides(tw_check *check, tw_finding *finding, const tw_side *sides, uint32_t count) {
    site_array sites = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (sides[i].site.stack) {
            add_side(check, &sites, &sides[i]);
        }
    }
    finding->sites = sites.items;
    finding->sites_count = sites.count;
}

static uint32_t *topic(tw_check *check, tw_rule rule, tw_severity severity, tw_call_site first, tw_call_site second) {
    const uint64_t sites = (uint64_t)tw_min(first.stack, second.stack) << 32 | tw_max(first.stack, second.stack);
    return tw_map_at(&check->arena, &check->reported, tw_mix(tw_mix(tw_mix(0, sites), rule), severity));
}

bool tw_is_new_finding(tw_check *check, tw_rule rule, tw_severity severity, tw_call_site first, tw_call_site second) {
    if (check->options.rules_off >> rule & 1) {
        return false;
    }
    const uint32_t *known = topic(check, rule, severity, first, second);
    if (known && *known >= FIRST_HANDLE) {
        tw_findings_add_core(check->findings, (int)(*known - FIRST_HANDLE), tw_core_of(first.processor));
    }
    return known && *known == 0;
}

static bool is_allowed_by_comment(const tw_finding *finding, tw_rule rule) {
    for (uint32_t i = 0; i < finding->sites_count; i++) {
        if (tw_rules_allowed_by(finding->sites[i].text) >> rule & 1) {
            return true;
        }
    }
    return false;
}

/* Returns its handle, or -1. Strict mode shows a suppressed finding as a note. */
static int add_unless_suppressed(tw_check *check, tw_finding *finding, uint32_t core) {
    const char *reason = tw_suppression_reason(check->options.suppressions, finding, check->options.stock_op);
    if (reason && check->options.mode != TW_CHECKS_STRICT) {
        return -1;
    }
    if (reason) {
        finding->severity = TW_SEVERITY_NOTE;
        finding->help = tw_say(check, "suppressed: %s", reason);
    }
    return tw_findings_add(check->findings, finding, core);
}

static const char *with_op(tw_check *check, const char *message) {
    return check->options.stock_op ? tw_say(check, "in %s, %s", check->options.stock_op, message) : message;
}

void tw_report(tw_check *check, tw_rule rule, tw_severity severity, tw_call_site first, tw_call_site second,
               const tw_wording *wording) {
    const bool is_excused = check->options.stock_op && check->options.mode != TW_CHECKS_STRICT;
    tw_finding finding = {.rule = tw_rule_name(rule),
                          .severity = is_excused && severity == TW_SEVERITY_ERROR ? TW_SEVERITY_WARNING : severity,
                          .message = with_op(check, wording->message),
                          .help = wording->help};
    add_sides(check, &finding, (const tw_side[]){{first, wording->first}, {second, wording->second}}, 2);
    const int handle = is_allowed_by_comment(&finding, rule)
                           ? -1
                           : add_unless_suppressed(check, &finding, tw_core_of(first.processor));
    uint32_t *known = topic(check, rule, severity, first, second);
    if (known) {
        *known = handle < 0 ? SILENCED : FIRST_HANDLE + (uint32_t)handle;
    }
}

int tw_report_ending(tw_check *check, const char *rule, const char *message, const char *help, const tw_side *sides,
                     uint32_t sides_count) {
    tw_finding finding = {
        .rule = rule, .severity = TW_SEVERITY_ERROR, .message = with_op(check, message), .help = help};
    add_sides(check, &finding, sides, sides_count);
    return tw_findings_add(check->findings, &finding, sides_count ? tw_core_of(sides[0].site.processor) : TW_NO_CORE);
}
