#include "compiler/output.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "base/paths.h"
#include "compiler/request.h"
#include "debuginfo/source_lines.h"

/* device/compat/dropped.h writes the mark, then the name, the release and the advice, each with a bar after it. */
#define MARK "dropped|"
#define INCLUDED_FROM "In file included from "

typedef enum { CONTEXT, EXCERPT, NOTE, WARNING, ERROR } line_kind;

static const char *next_line(const char *line) {
    line = strchrnul(line, '\n');
    return line + (*line != '\0');
}

static const char *find_in(const char *line, const char *text) {
    return memmem(line, (size_t)(next_line(line) - line), text, strlen(text));
}

/* The vendor builds with -Werror, but for deprecations and for the linker, whose warnings have no line number. That
 * option cannot serve here: GCC 12 warns of unrolling pragmas that the vendor's GCC 15 takes, and has no exemption. */
static bool is_harmless(const char *line, const char *warning) {
    return warning == line || !isdigit((unsigned char)warning[-1]) || find_in(line, "[-Wdeprecated-declarations]") ||
           find_in(line, "ignoring loop annotation");
}

/* Context, such as the chain of includes, comes before its diagnostic. Excerpts and notes come after. */
static line_kind kind_of(const char *line) {
    if (line[strspn(line, " 0123456789+")] == '|') {
        return EXCERPT;
    }
    if (find_in(line, ": error: ") || find_in(line, ": fatal error: ")) {
        return ERROR;
    }
    const char *warning = find_in(line, ": warning: ");
    if (warning) {
        return is_harmless(line, warning) ? WARNING : ERROR;
    }
    if (find_in(line, ": note: '#pragma message")) {
        return WARNING;
    }
    return find_in(line, ": note: ") ? NOTE : CONTEXT;
}

bool tw_output_has_errors(const char *output) {
    while (*output && kind_of(output) != ERROR) {
        output = next_line(output);
    }
    return *output != '\0';
}

char *tw_output_errors(const char *output, tw_arena *arena) {
    char *errors = tw_arena_take(arena, strlen(output) + 1);
    if (!errors) {
        return NULL;
    }
    char *to = errors;
    char *decided = errors;
    bool keeps = true;
    for (const char *line = output; *line; line = next_line(line)) {
        if (strncmp(line, INCLUDED_FROM "<command-line>", strlen(INCLUDED_FROM "<command-line>")) != 0) {
            to = mempcpy(to, line, (size_t)(next_line(line) - line));
        }
        const line_kind kind = kind_of(line);
        if (kind != CONTEXT) {
            keeps = kind == ERROR || (keeps && kind != WARNING);
            to = decided = keeps ? to : decided;
        }
    }
    to[to > errors && to[-1] == '\n' ? -1 : 0] = '\0';
    return errors;
}

/* Reads `file:line` from the start of `text`. False unless the file is the author's. */
static bool read_place(const char *text, tw_arena *arena, tw_dropped_use *use) {
    const char *end = next_line(text);
    for (const char *at = text; at < end && !tw_is_under(text, tw_device_directory()); at++) {
        if (*at == ':' && isdigit((unsigned char)at[1]) && strchr(":,", at[1 + strspn(at + 1, "0123456789")])) {
            use->file = tw_arena_format(arena, "%.*s", (int)(at - text), text);
            use->line = (uint32_t)strtoul(at + 1, NULL, 10);
            return use->file != NULL;
        }
    }
    return false;
}

/* A use inside one of the API's macros is the author's, at the line that a note gives. */
static bool find_place(const char *line, tw_arena *arena, tw_dropped_use *use) {
    if (read_place(line, arena, use)) {
        return true;
    }
    for (line = next_line(line); *line && kind_of(line) < WARNING; line = next_line(line)) {
        if (find_in(line, "note: in expansion of macro") && read_place(line, arena, use)) {
            return true;
        }
    }
    return false;
}

static const char *read_field(const char **cursor, tw_arena *arena) {
    const size_t length = strcspn(*cursor, "|\n");
    const char *field = tw_arena_format(arena, "%.*s", (int)length, *cursor);
    *cursor += length + ((*cursor)[length] == '|');
    return field;
}

size_t tw_output_dropped_uses(const char *output, tw_arena *arena, tw_dropped_use **uses) {
    TW_LIST(tw_dropped_use) found = {0};
    const char *includer = "";
    for (const char *line = output; *line && !arena->failed; line = next_line(line)) {
        includer = strncmp(line, INCLUDED_FROM, strlen(INCLUDED_FROM)) == 0 ? line + strlen(INCLUDED_FROM) : includer;
        const char *fields = kind_of(line) == WARNING ? find_in(line, MARK) : NULL;
        if (!fields) {
            continue;
        }
        fields += strlen(MARK);
        tw_dropped_use use = {0};
        use.name = read_field(&fields, arena);
        use.release = read_field(&fields, arena);
        use.advice = read_field(&fields, arena);
        bool is_new = !arena->failed;
        for (size_t i = 0; is_new && i < found.count; i++) {
            is_new = strcmp(found.items[i].name, use.name) != 0;
        }
        if (is_new &&
            (find_in(line, "#pragma message") ? read_place(includer, arena, &use) : find_place(line, arena, &use))) {
            TW_LIST_APPEND_IN(arena, &found, use);
        }
    }
    *uses = found.items;
    return found.count;
}

char *tw_output_renamed(const char *output, const char *directory) {
    const size_t most_precompiled = strlen(output) / strlen(TW_PRECOMPILED_FOLDER);
    char *renamed = malloc(strlen(output) + most_precompiled * strlen(tw_device_directory()) + 1);
    if (!renamed) {
        return NULL;
    }
    char *to = renamed;
    for (bool starts_word = true; *output; starts_word = isspace((unsigned char)output[-1])) {
        if (tw_is_under(output, directory)) {
            to = stpcpy(to, TW_TEXT_DIRECTORY);
            output += strlen(directory);
        } else if (starts_word && tw_is_under(output, TW_PRECOMPILED_FOLDER)) {
            to = stpcpy(to, tw_device_directory());
            output += strlen(TW_PRECOMPILED_FOLDER);
        } else {
            *to++ = *output++;
        }
    }
    *to = '\0';
    return renamed;
}
