#include "check/explain/suppressions.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/list.h"
#include "base/paths.h"
#include "base/read_file.h"
#include "check/checker.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct {
    uint32_t rules; /* a bit for each */
    uint32_t first_line;
    const char *message, *op, *reason; /* the first two may be NULL */
    TW_LIST(const char *) lines;
} suppression;

struct tw_suppressions {
    uint32_t other_holders;
    tw_arena arena;
    TW_LIST(suppression) all;
};

typedef struct {
    tw_suppressions *list;
    const char *path;
    uint32_t line;
    suppression *open; /* the one that is being read, or NULL */
    tw_error *error;
} reader;

static tw_status refuse(const reader *r, uint32_t line, const char *why) {
    return tw_fail(r->error, TW_ERROR_ARGUMENT, "%s:%u: %s", r->path, line, why);
}

static char *trim(char *text) {
    while (isspace((unsigned char)*text)) {
        text++;
    }
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]); end--) {
        end[-1] = '\0';
    }
    return text;
}

static tw_status close_entry(const reader *r) {
    if (r->open && !r->open->lines.count && !r->open->op) {
        return refuse(r, r->open->first_line, "this suppression has no 'line:', so it would hide the whole rule");
    }
    return r->open && !r->open->reason ? refuse(r, r->open->first_line, "this suppression has no 'reason:'") : TW_OK;
}

static tw_status open_entry(reader *r, const char *names) {
    uint32_t rules = 0;
    tw_error unknown;
    TW_TRY(close_entry(r));
    if (tw_parse_rules(names, &rules, &unknown) != TW_OK) {
        return refuse(r, r->line, unknown.message);
    }
    r->open = TW_LIST_ADD_IN(&r->list->arena, &r->list->all);
    if (!r->open) {
        return tw_out_of_memory(r->error);
    }
    *r->open = (suppression){.rules = rules, .first_line = r->line};
    return TW_OK;
}

static tw_status set_once(const reader *r, const char **field, const char *value) {
    if (*field) {
        return refuse(r, r->line, "this suppression has that key already; the next one starts with 'rule:'");
    }
    *field = value;
    return TW_OK;
}

static tw_status read_line(reader *r, char *text) {
    const char *key = trim(strsep(&text, ":"));
    const char *value = text ? trim(text) : "";
    const bool is_rule = strcasecmp(key, "rule") == 0;
    const bool is_line = strcasecmp(key, "line") == 0;
    const bool is_reason = strcasecmp(key, "reason") == 0;
    const bool is_op = strcasecmp(key, "op") == 0;
    if (!*value || !(is_rule || is_line || is_reason || is_op || strcasecmp(key, "message") == 0)) {
        return refuse(r, r->line, "expected 'rule:', 'line:', 'message:', 'op:' or 'reason:', with text after it");
    }
    if (is_rule) {
        return open_entry(r, value);
    }
    if (!r->open) {
        return refuse(r, r->line, "a suppression starts with 'rule:'");
    }
    if (!is_line) {
        return set_once(r, is_reason ? &r->open->reason : is_op ? &r->open->op : &r->open->message, value);
    }
    TW_LIST_APPEND_IN(&r->list->arena, &r->open->lines, value);
    return r->list->arena.failed ? tw_out_of_memory(r->error) : TW_OK;
}

static tw_status read_entries(tw_suppressions *list, const char *path, tw_error *error) {
    size_t bytes = 0;
    char *contents = tw_read_file(path, &bytes);
    if (!contents && errno != ENOMEM) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "cannot read the suppressions file %s: %s", path,
                       errno == EFBIG ? "it is no regular file, or too large" : strerror(errno));
    }
    char *rest = contents ? tw_arena_copy(&list->arena, contents, bytes + 1) : NULL;
    free(contents);
    if (!rest) {
        return tw_out_of_memory(error);
    }
    if (strlen(rest) != bytes) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "the suppressions file %s holds zero bytes: save it as UTF-8", path);
    }
    rest += strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? strlen(BYTE_ORDER_MARK) : 0;
    reader r = {.list = list, .path = path, .error = error};
    while (rest) {
        const size_t length = strcspn(rest, "\r\n");
        const bool has_two_marks = rest[length] == '\r' && rest[length + 1] == '\n';
        char *text = trim(strsep(&rest, "\r\n"));
        rest = has_two_marks ? rest + 1 : rest;
        r.line++;
        if (*text && *text != '#') {
            TW_TRY(read_line(&r, text));
        }
    }
    return close_entry(&r);
}

static tw_status read_both(tw_suppressions *list, const char *path, tw_error *error) {
    if (tw_data_directory()) {
        const char *own = tw_arena_format(&list->arena, "%s/suppressions.txt", tw_data_directory());
        TW_TRY(own ? read_entries(list, own, error) : tw_out_of_memory(error));
    }
    return path && *path ? read_entries(list, path, error) : TW_OK;
}

tw_status tw_suppressions_load(const char *path, tw_suppressions **suppressions, tw_error *error) {
    tw_suppressions *list = calloc(1, sizeof *list);
    const tw_status status = list ? read_both(list, path, error) : tw_out_of_memory(error);
    if (status == TW_OK) {
        *suppressions = list;
    } else {
        tw_suppressions_release(list);
    }
    return status;
}

void tw_suppressions_retain(tw_suppressions *suppressions) {
    if (suppressions) {
        suppressions->other_holders++;
    }
}

void tw_suppressions_release(tw_suppressions *suppressions) {
    if (suppressions && suppressions->other_holders-- == 0) {
        tw_arena_free(&suppressions->arena);
        free(suppressions);
    }
}

static const char *skip_spaces(const char *text) { return text + strspn(text, " \t"); }

/* Spacing does not count, so that a formatter changes no verdict. */
static bool contains(const char *text, const char *part) {
    for (; *text; text++) {
        const char *here = text;
        const char *wanted = part;
        while (*wanted && *here == *wanted) {
            here = skip_spaces(here + 1);
            wanted = skip_spaces(wanted + 1);
        }
        if (!*wanted) {
            return true;
        }
    }
    return false;
}

static bool names_line(const tw_finding *finding, const char *part) {
    for (uint32_t i = 0; i < finding->sites_count; i++) {
        if (contains(finding->sites[i].text, part)) {
            return true;
        }
    }
    return false;
}

static bool matches(const suppression *known, const tw_finding *finding, const char *stock_op) {
    if (known->op && !(stock_op && (strcmp(known->op, "*") == 0 || strcmp(known->op, stock_op) == 0))) {
        return false;
    }
    for (size_t i = 0; i < known->lines.count; i++) {
        if (!names_line(finding, known->lines.items[i])) {
            return false;
        }
    }
    return !known->message || contains(finding->message, known->message);
}

const char *tw_suppression_reason(const tw_suppressions *suppressions, const tw_finding *finding,
                                  const char *stock_op) {
    uint32_t rule = 0;
    if (!suppressions || tw_parse_rules(finding->rule, &rule, NULL) != TW_OK) {
        return NULL;
    }
    for (size_t i = 0; i < suppressions->all.count; i++) {
        const suppression *known = &suppressions->all.items[i];
        if ((known->rules & rule) && matches(known, finding, stock_op)) {
            return known->reason;
        }
    }
    return NULL;
}
