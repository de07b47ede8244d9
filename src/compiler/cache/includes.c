#include "compiler/cache/includes.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "compiler/cache/lookups.h"

/* Undoes make's escapes in place, and moves `cursor` past the word. NULL at the end. */
static char *next_word(char **cursor) {
    char *from = *cursor;
    while (*from == ' ' || *from == '\n' || (from[0] == '\\' && from[1] == '\n')) {
        from++;
    }
    char *word = from;
    char *to = from;
    while (*from && *from != ' ' && *from != '\n') {
        from += (from[0] == '\\' && from[1] && strchr(" \t#:", from[1])) || (from[0] == '$' && from[1] == '$');
        *to++ = *from++;
    }
    *cursor = from + (*from != '\0');
    *to = '\0';
    return *word ? word : NULL;
}

static bool add_files_read(const tw_build_files *build, tw_files *files, tw_dependencies *list) {
    char *rules = tw_read_file(build->rules, NULL);
    char *cursor = rules;
    bool sound = rules && next_word(&cursor); /* the target */
    for (const char *path = NULL; sound && (path = next_word(&cursor));) {
        if (!tw_is_under(path, build->directory) && !tw_is_under(path, TW_CROSS_HEADERS)) {
            tw_file *file = tw_files_look(files, path);
            sound = file && file->hash && tw_dependencies_add(list, file);
        }
    }
    free(rules);
    return sound;
}

static bool add_candidate(const char *folder, size_t folder_bytes, const char *name, tw_files *files,
                          tw_dependencies *list) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%.*s%s", (int)folder_bytes, folder, name) >= PATH_MAX ||
           tw_dependencies_add(list, tw_files_look(files, path));
}

/* A header found in one folder would be hidden by a new one in an earlier folder, or beside a file that includes it.
 * This serves for an #include whose name comes from a macro. */
static bool add_rivals(const tw_request *request, uint32_t folder, const char *name, size_t files_read, tw_files *files,
                       tw_dependencies *list) {
    bool sound = true;
    for (uint32_t i = 1; i < folder; i++) {
        sound &= add_candidate(request->folders[i], strlen(request->folders[i]), name, files, list);
    }
    for (size_t i = 0; i < files_read; i++) {
        const char *includer = list->items[i].file->path;
        const char *slash = strrchr(includer, '/');
        if (slash && !tw_is_under(includer, tw_device_directory())) {
            sound &= add_candidate(includer, (size_t)(slash - includer), name, files, list);
        }
    }
    return sound;
}

bool tw_includes_list(const tw_request *request, const tw_build_files *build, tw_files *files, tw_dependencies *list) {
    const char *device = tw_device_directory();
    bool sound = add_files_read(build, files, list) &&
                 add_candidate(device, strlen(device), TW_LAYOUT_FILE, files, list) &&
                 add_candidate(device, strlen(device), TW_ALIASES_FILE, files, list);
    const size_t files_read = list->count;
    sound = sound && tw_lookups_add(request, files, list);
    for (size_t i = 0; sound && i < files_read; i++) {
        const char *path = list->items[i].file->path;
        if (path == request->path || tw_is_under(path, device) || tw_is_under(path, request->forwards)) {
            continue;
        }
        for (uint32_t folder = 1; folder < request->folders_count; folder++) {
            if (tw_is_under(path, request->folders[folder])) {
                sound &= add_rivals(request, folder, path + strlen(request->folders[folder]), files_read, files, list);
            }
        }
    }
    return sound;
}
