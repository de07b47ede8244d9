#include "compiler/cache/lookups.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/paths.h"

typedef struct {
    const tw_request *request;
    tw_files *files;
    tw_dependencies *list;
    size_t files_read; /* the first of the list */
    bool is_sound;
} search;

typedef struct {
    const char *text;
    int length;
    bool is_quoted, goes_on; /* include_next passes over what it finds first */
} header_name;

/* Returns whether there is a file. */
static bool try_folder(search *self, const char *folder, int folder_length, header_name name) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%.*s%s%.*s", folder_length, folder, name.text[0] == '/' ? "" : "/", name.length,
                 name.text) >= PATH_MAX) {
        return false;
    }
    tw_file *file = tw_files_look(self->files, path);
    self->is_sound &= tw_dependencies_add(self->list, file);
    return file && file->hash && !name.goes_on;
}

static bool try_beside(search *self, const char *includer, header_name name) {
    const char *slash = includer ? strrchr(includer, '/') : NULL;
    return name.is_quoted && slash && try_folder(self, includer, (int)(slash - includer), name);
}

static void look_up(search *self, const char *includer, header_name name) {
    bool is_found = name.text[0] == '/' ? try_folder(self, "", 0, name) : try_beside(self, includer, name);
    for (uint32_t i = 0; i < self->request->folders_count && !is_found && name.text[0] != '/'; i++) {
        is_found = try_folder(self, self->request->folders[i], (int)strlen(self->request->folders[i]), name);
    }
}

/* A __has_include may stand in a macro, and then looks beside whichever file expands it. */
static void look_beside_all(search *self, header_name name) {
    for (size_t i = 0; i < self->files_read; i++) {
        const char *path = self->list->items[i].file->path;
        if (!tw_is_under(path, tw_device_directory())) {
            try_beside(self, path, name);
        }
    }
}

static const char *skip_blanks(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r");
        if (at[0] == '\\' && (at[1] == '\n' || at[1] == '\r')) {
            at += at[1] == '\r' && at[2] == '\n' ? 3 : 2;
        } else if (at[0] == '/' && at[1] == '*' && strstr(at + 2, "*/")) {
            at = strstr(at + 2, "*/") + 2;
        } else {
            return at;
        }
    }
}

/* Conditions and comments are not heeded: a place too many only costs a `stat`. */
static void scan(search *self, const char *text, const char *includer) {
    static const char PROBE[] = "__has_";
    for (const char *at = text; (at = strstr(at, "include"));) {
        const bool is_probe =
            at - text >= (ptrdiff_t)strlen(PROBE) && strncmp(at - strlen(PROBE), PROBE, strlen(PROBE)) == 0;
        at += strlen("include");
        const bool goes_on = strncmp(at, "_next", strlen("_next")) == 0;
        at = skip_blanks(at + (goes_on ? strlen("_next") : 0));
        if (is_probe && *at != '(') {
            continue;
        }
        at = skip_blanks(at + is_probe);
        if (*at != '"' && *at != '<') {
            self->is_sound &= !is_probe;
            continue;
        }
        const header_name name = {at + 1, (int)strcspn(at + 1, *at == '"' ? "\"\n" : ">\n"), *at == '"', goes_on};
        look_up(self, includer, name);
        if (is_probe) {
            look_beside_all(self, name);
            look_up(self, NULL, name);
        }
    }
}

bool tw_lookups_add(const tw_request *request, tw_files *files, tw_dependencies *list) {
    search self = {request, files, list, list->count, true};
    const tw_kernel *kernel = request->kernel;
    scan(&self, kernel->source_is_text ? kernel->source : "", NULL);
    for (uint32_t i = 0; i < kernel->defines_count; i++) {
        scan(&self, kernel->defines[i].value ? kernel->defines[i].value : "", NULL);
    }
    for (size_t i = 0; i < self.files_read && self.is_sound; i++) {
        const char *path = list->items[i].file->path;
        if (!tw_is_under(path, tw_device_directory()) && !tw_is_under(path, request->forwards)) {
            char *text = tw_read_file(path, NULL);
            self.is_sound = text != NULL;
            scan(&self, text ? text : "", path);
            free(text);
        }
    }
    return self.is_sound;
}
