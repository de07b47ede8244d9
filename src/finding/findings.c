#include "finding/findings.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "tilewright/cores.h"

enum { SEVERITIES = TW_SEVERITY_ERROR + 1 };

typedef struct {
    tw_finding finding;
    bool hit_by[TW_MAX_CORES];
} entry;

struct tw_findings {
    tw_arena arena;
    entry entries[SEVERITIES][TW_MAX_FINDINGS];
    size_t counts[SEVERITIES];
    size_t left_out;
};

tw_findings *tw_findings_create(void) { return calloc(1, sizeof(tw_findings)); }

void tw_findings_destroy(tw_findings *findings) {
    if (findings) {
        tw_arena_free(&findings->arena);
        free(findings);
    }
}

static bool has_line(const tw_finding *finding, const tw_site *site) {
    for (uint32_t i = 0; i < finding->sites_count; i++) {
        if (finding->sites[i].line == site->line && strcmp(finding->sites[i].file, site->file) == 0) {
            return true;
        }
    }
    return false;
}

/* The two sides of a race may be met in either order, so the order of sites does not count. */
static bool is_same(const tw_finding *a, const tw_finding *b) {
    if (strcmp(a->rule, b->rule) != 0 || a->sites_count != b->sites_count) {
        return false;
    }
    for (uint32_t i = 0; i < a->sites_count; i++) {
        if (!has_line(a, &b->sites[i]) || !has_line(b, &a->sites[i])) {
            return false;
        }
    }
    return a->sites_count > 0 || strcmp(a->message, b->message) == 0;
}

static const char *copy_text(tw_arena *arena, const char *text) {
    return text ? tw_arena_copy(arena, text, strlen(text) + 1) : "";
}

static bool copy_finding(tw_arena *arena, const tw_finding *source, tw_finding *copy) {
    tw_site *sites = TW_ARENA_NEW(arena, tw_site, source->sites_count);
    for (uint32_t i = 0; sites && i < source->sites_count; i++) {
        sites[i] = source->sites[i];
        sites[i].file = copy_text(arena, sites[i].file);
        sites[i].text = copy_text(arena, sites[i].text);
        sites[i].label = copy_text(arena, sites[i].label);
    }
    *copy = (tw_finding){.rule = copy_text(arena, source->rule),
                         .severity = source->severity,
                         .message = copy_text(arena, source->message),
                         .help = copy_text(arena, source->help),
                         .sites = sites,
                         .sites_count = source->sites_count};
    return !arena->failed;
}

int tw_findings_add(tw_findings *findings, const tw_finding *finding, uint32_t core) {
    entry *entries = findings->entries[finding->severity];
    size_t *count = &findings->counts[finding->severity];
    size_t index = 0;
    while (index < *count && !is_same(&entries[index].finding, finding)) {
        index++;
    }
    if (index == *count) {
        if (index == TW_MAX_FINDINGS || !copy_finding(&findings->arena, finding, &entries[index].finding)) {
            findings->left_out++;
            return -1;
        }
        ++*count;
    }
    const int handle = (int)finding->severity * TW_MAX_FINDINGS + (int)index;
    tw_findings_add_core(findings, handle, core);
    return handle;
}

void tw_findings_add_core(tw_findings *findings, int handle, uint32_t core) {
    if (handle < 0 || core >= TW_MAX_CORES) {
        return;
    }
    entry *found = &findings->entries[handle / TW_MAX_FINDINGS][handle % TW_MAX_FINDINGS];
    found->finding.cores += !found->hit_by[core];
    found->hit_by[core] = true;
}

bool tw_findings_failed(const tw_findings *findings) { return findings->arena.failed; }

size_t tw_findings_errors(const tw_findings *findings) { return findings->counts[TW_SEVERITY_ERROR]; }

size_t tw_findings_left_out(const tw_findings *findings) { return findings->left_out; }

size_t tw_findings_count(const tw_findings *findings) {
    return tw_findings_errors(findings) + findings->counts[TW_SEVERITY_WARNING] + findings->counts[TW_SEVERITY_NOTE];
}

const tw_finding *tw_findings_at(const tw_findings *findings, size_t index) {
    for (int severity = TW_SEVERITY_ERROR; severity >= 0; severity--) {
        if (index < findings->counts[severity]) {
            return &findings->entries[severity][index].finding;
        }
        index -= findings->counts[severity];
    }
    return NULL;
}
