#include "debuginfo/source_lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "base/map.h"
#include "base/read_file.h"
#include "debuginfo/elf_file.h"

enum { MAX_INLINE_DEPTH = 128 };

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
    const char *directory; /* of the API's headers; or for the vendor's, that of the build */
    bool is_vendors;
    tw_map absolute_numbers; /* by a relative path */
    TW_LIST(const char *) absolute_paths;
    tw_elf_file file;
    source_file *files;
    bool lost; /* some answer, for want of memory */
};

tw_source_lines *tw_source_lines_create(const void *elf, size_t elf_bytes, const char *api_directory) {
    const size_t directory_bytes = strlen(api_directory) + 1;
    tw_source_lines *lines = calloc(1, sizeof *lines + elf_bytes + directory_bytes);
    if (lines) {
        atomic_init(&lines->references, 1);
        lines->bytes = memcpy(lines + 1, elf, elf_bytes);
        lines->bytes_count = elf_bytes;
        lines->directory = memcpy(lines->bytes + elf_bytes, api_directory, directory_bytes);
    }
    return lines;
}

tw_source_lines *tw_source_lines_of_vendor(const void *elf, size_t elf_bytes, const char *build_directory) {
    tw_source_lines *lines = tw_source_lines_create(elf, elf_bytes, build_directory);
    if (lines) {
        lines->is_vendors = true;
    }
    return lines;
}

tw_source_lines *tw_source_lines_retain(tw_source_lines *lines) {
    atomic_fetch_add(&lines->references, 1);
    return lines;
}

void tw_source_lines_destroy(tw_source_lines *lines) {
    if (lines && atomic_fetch_sub(&lines->references, 1) == 1) {
        tw_elf_close(&lines->file);
        tw_arena_free(&lines->arena);
        free(lines);
    }
}

/* The kernel is the first unit; the others are libgcc's. */
static bool first_unit(const tw_source_lines *lines, Dwarf_Die *unit) {
    Dwarf_CU *first = NULL;
    return lines->file.dwarf && dwarf_get_units(lines->file.dwarf, NULL, &first, NULL, NULL, unit, NULL) == 0;
}

/* The table of lines takes the most room, so it is read at once. */
static void parse(tw_source_lines *lines) {
    errno = 0;
    lines->lost |= !tw_elf_open(&lines->file, lines->bytes, lines->bytes_count) && errno == ENOMEM;
    Dwarf_Die unit;
    if (first_unit(lines, &unit)) {
        dwarf_getsrclines(&unit, &(Dwarf_Lines *){NULL}, &(size_t){0});
    }
}

static bool find_unit(tw_source_lines *lines, uint32_t pc, Dwarf_Die *unit) {
    if (!tw_has_room_to_parse(lines->file.elf ? 0 : lines->bytes_count)) {
        lines->lost = true;
        return false;
    }
    if (!lines->file.elf) {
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

/* A kernel that is given as text becomes a file beside its build. */
static const char *absolute_path(tw_source_lines *lines, const char *file) {
    uint32_t *number = *file == '/' ? NULL : tw_map_at(&lines->arena, &lines->absolute_numbers, tw_mix_text(0, file));
    const char *path = number && !*number ? tw_arena_format(&lines->arena, "%s/%s", lines->directory, file) : NULL;
    if (path && TW_LIST_RESERVE_IN(&lines->arena, &lines->absolute_paths, lines->absolute_paths.count + 1)) {
        lines->absolute_paths.items[lines->absolute_paths.count++] = path;
        *number = (uint32_t)lines->absolute_paths.count;
    }
    return number && *number ? lines->absolute_paths.items[*number - 1] : file;
}

static tw_source_place make_place(tw_source_lines *lines, const char *file, uint32_t line, const char *callee) {
    if (lines->is_vendors) {
        return (tw_source_place){absolute_path(lines, file), callee, line, tw_is_vendor_api(file)};
    }
    const size_t length = strlen(lines->directory);
    const bool is_api = strncmp(file, lines->directory, length) == 0 && file[length] == '/';
    /* The standard library's lines are no more use to an author than the API's. */
    const bool is_standard = strstr(file, "/include/c++/");
    const bool is_precompiled = strncmp(file, "/" TW_PRECOMPILED_FOLDER "/", strlen(TW_PRECOMPILED_FOLDER) + 2) == 0;
    return (tw_source_place){file, callee, line, is_api || is_standard || is_precompiled};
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
