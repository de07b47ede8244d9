#include "debuginfo/source_lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/read_file.h"

enum { MAX_INLINE_DEPTH = 128, ROOM_FOR_EACH_ELF_BYTE = 32, LEAST_ROOM_BYTES = 1 << 16 };

typedef struct source_file {
    struct source_file *next;
    const char *path;
    char **lines;
    uint32_t count;
} source_file;

struct tw_source_lines {
    atomic_uint references;
    tw_arena arena;
    char *bytes;
    size_t bytes_count;
    const char *api_directory;
    Elf *elf;
    Dwarf *dwarf;
    source_file *files;
    bool lost; /* some answer, for want of memory */
};

tw_source_lines *tw_source_lines_create(const void *elf, size_t elf_bytes, const char *api_directory) {
    tw_source_lines *lines = calloc(1, sizeof *lines + elf_bytes + strlen(api_directory) + 1);
    if (lines) {
        atomic_init(&lines->references, 1);
        lines->bytes = memcpy(lines + 1, elf, elf_bytes);
        lines->bytes_count = elf_bytes;
        lines->api_directory = memcpy(lines->bytes + elf_bytes, api_directory, strlen(api_directory) + 1);
    }
    return lines;
}

tw_source_lines *tw_source_lines_retain(tw_source_lines *lines) {
    atomic_fetch_add(&lines->references, 1);
    return lines;
}

void tw_source_lines_destroy(tw_source_lines *lines) {
    if (lines && atomic_fetch_sub(&lines->references, 1) == 1) {
        dwarf_end(lines->dwarf);
        elf_end(lines->elf);
        tw_arena_free(&lines->arena);
        free(lines);
    }
}

/* libdw ends the process if an allocation fails, so it is called only when there is ample room. */
static bool has_room(const tw_source_lines *lines) {
    const size_t table_bytes = lines->elf ? 0 : ROOM_FOR_EACH_ELF_BYTE * lines->bytes_count;
    void *volatile room = malloc(table_bytes + LEAST_ROOM_BYTES);
    const bool found = room != NULL;
    free(room);
    return found;
}

/* The kernel is the first unit; the others are libgcc's. */
static bool first_unit(const tw_source_lines *lines, Dwarf_Die *unit) {
    Dwarf_CU *first = NULL;
    return lines->dwarf && dwarf_get_units(lines->dwarf, NULL, &first, NULL, NULL, unit, NULL) == 0;
}

/* The table of lines takes the most room, so it is read at once. */
static void parse(tw_source_lines *lines) {
    elf_version(EV_CURRENT);
    errno = 0;
    lines->elf = elf_memory(lines->bytes, lines->bytes_count);
    lines->lost |= !lines->elf && errno == ENOMEM;
    lines->dwarf = lines->elf ? dwarf_begin_elf(lines->elf, DWARF_C_READ, NULL) : NULL;
    Dwarf_Die unit;
    if (first_unit(lines, &unit)) {
        dwarf_getsrclines(&unit, &(Dwarf_Lines *){NULL}, &(size_t){0});
    }
}

static bool find_unit(tw_source_lines *lines, uint32_t pc, Dwarf_Die *unit) {
    if (!has_room(lines)) {
        lines->lost = true;
        return false;
    }
    if (!lines->elf) {
        parse(lines);
    }
    return first_unit(lines, unit) && dwarf_haspc(unit, pc) > 0;
}

/* Appends the inlined calls under `parent` that cover `pc`, outermost first. Lambdas and members of local classes
 * nest inside functions that do not cover them, so everything but a call is searched. */
static bool find_calls(Dwarf_Die *parent, uint32_t pc, unsigned depth, Dwarf_Die *calls, size_t *count) {
    Dwarf_Die child;
    if (depth == MAX_INLINE_DEPTH || dwarf_child(parent, &child) != 0) {
        return false;
    }
    do {
        const bool covers = dwarf_haspc(&child, pc) > 0;
        const bool is_call = dwarf_tag(&child) == DW_TAG_inlined_subroutine;
        if (is_call && covers) {
            calls[(*count)++] = child;
        }
        if (((covers || !is_call) && find_calls(&child, pc, depth + 1, calls, count)) || covers) {
            return true;
        }
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

static tw_source_place make_place(const tw_source_lines *lines, const char *file, uint32_t line, const char *callee) {
    const size_t length = strlen(lines->api_directory);
    const bool is_api = strncmp(file, lines->api_directory, length) == 0 && file[length] == '/';
    /* The standard library's lines are no more use to an author than the API's. */
    return (tw_source_place){file, callee, line, is_api || strstr(file, "/include/c++/")};
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
    return value;
}

size_t tw_source_lines_find(tw_source_lines *lines, uint32_t pc, tw_source_place *places, size_t capacity) {
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    if (capacity == 0 || !find_unit(lines, pc, &unit) || dwarf_getsrcfiles(&unit, &files, NULL)) {
        return 0;
    }
    Dwarf_Line *row = dwarf_getsrc_die(&unit, pc);
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    int line = 0;
    if (!file || dwarf_lineno(row, &line)) {
        return 0;
    }
    size_t count = 0;
    places[count++] = make_place(lines, file, (uint32_t)line, NULL);
    Dwarf_Die calls[MAX_INLINE_DEPTH];
    size_t depth = 0;
    find_calls(&unit, pc, 0, calls, &depth);
    while (depth > 0 && count < capacity) {
        Dwarf_Die *call = &calls[--depth];
        file = dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL);
        if (file) {
            places[count++] = make_place(lines, file, (uint32_t)number_of(call, DW_AT_call_line), dwarf_diename(call));
        }
    }
    return count;
}

bool tw_source_lines_give_text(tw_source_lines *lines, const char *file, const char *text) {
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    text += strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? strlen(BYTE_ORDER_MARK) : 0;
    size_t most = 1;
    for (const char *at = text; *at; at++) {
        most += *at == '\n' || *at == '\r';
    }
    source_file *added = TW_ARENA_NEW(&lines->arena, source_file, 1);
    char **starts = TW_ARENA_NEW(&lines->arena, char *, most);
    char *copy = tw_arena_copy(&lines->arena, text, strlen(text) + 1);
    const char *path = tw_arena_copy(&lines->arena, file, strlen(file) + 1);
    if (!added || !starts || !copy || !path) {
        return false;
    }
    *added = (source_file){.next = lines->files, .path = path, .lines = starts};
    while (*copy) {
        starts[added->count++] = copy;
        char *end = copy + strcspn(copy, "\r\n");
        copy = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
        *end = '\0';
    }
    lines->files = added;
    return true;
}

static const source_file *read_source(tw_source_lines *lines, const char *path) {
    char *text = tw_read_file(path, NULL);
    const bool kept = text && tw_source_lines_give_text(lines, path, text);
    lines->lost |= !kept && (text || errno == ENOMEM);
    free(text);
    return kept ? lines->files : NULL;
}

const char *tw_source_lines_text(tw_source_lines *lines, const char *file, uint32_t line) {
    const source_file *found = lines->files;
    while (found && strcmp(found->path, file) != 0) {
        found = found->next;
    }
    found = found ? found : read_source(lines, file);
    return found && line >= 1 && line <= found->count ? found->lines[line - 1] : NULL;
}

bool tw_source_lines_lost(tw_source_lines *lines) {
    if (!lines->lost) {
        return false;
    }
    lines->lost = false;
    return true;
}

tw_source_place tw_source_lines_author(tw_source_lines *lines, uint32_t pc) {
    tw_source_place places[32];
    const size_t count = tw_source_lines_find(lines, pc, places, sizeof places / sizeof *places);
    for (size_t i = 0; i < count; i++) {
        if (!places[i].is_api || i + 1 == count) {
            return places[i];
        }
    }
    return (tw_source_place){.file = "(unknown)"};
}
