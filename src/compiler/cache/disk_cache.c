#include "compiler/cache/disk_cache.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tilewright/paths.h"

/* After it come the contents, the output with a zero, then for each dependency its hash and its path with a zero. */
typedef struct {
    uint64_t checksum; /* of all that follows, seeded with the key */
    uint64_t contents_bytes;
} entry_header;

const char *tw_disk_cache_directory(tw_arena *arena) {
    static const char *const PLACES[][2] = {
        {"TILEWRIGHT_CACHE", ""}, {"XDG_CACHE_HOME", "/tilewright"}, {"HOME", "/.cache/tilewright"}};
    for (size_t i = 0; i < sizeof PLACES / sizeof PLACES[0]; i++) {
        const char *folder = getenv(PLACES[i][0]);
        if (folder && folder[0]) {
            return tw_arena_format(arena, "%s%s", folder, PLACES[i][1]);
        }
    }
    return NULL;
}

char *tw_cache_directory(void) {
    tw_arena arena = {0};
    const char *directory = tw_disk_cache_directory(&arena);
    char *copy = directory ? strdup(directory) : NULL;
    tw_arena_free(&arena);
    return copy;
}

static bool entry_path(const char *directory, tw_key key, const char *suffix, char path[PATH_MAX]) {
    return directory && snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64 "%s", directory, key.high64, key.low64,
                                 suffix) < PATH_MAX;
}

static uint64_t checksum(const char *file, size_t bytes, tw_key key) {
    return XXH3_64bits_withSeed(file + sizeof(uint64_t), bytes - sizeof(uint64_t), key.low64);
}

/* `end` points at a zero. */
static bool dependencies_hold(const char *at, const char *end, tw_files *files, tw_dependencies *list) {
    while (end - at > (ptrdiff_t)sizeof(uint64_t)) {
        uint64_t hash = 0;
        memcpy(&hash, at, sizeof hash);
        const char *path = at + sizeof hash;
        tw_file *file = tw_files_look(files, path);
        if (!file || file->hash != hash || !tw_dependencies_add(list, file)) {
            return false;
        }
        at = path + strlen(path) + 1;
    }
    return at == end;
}

static bool read_rest(const char *output, const char *end, tw_files *files, tw_cache_entry *entry) {
    entry->output = strdup(output);
    return entry->output && dependencies_hold(output + strlen(output) + 1, end, files, &entry->dependencies);
}

bool tw_disk_cache_load(const char *directory, tw_key key, tw_files *files, tw_cache_entry *entry) {
    char path[PATH_MAX];
    size_t bytes = 0;
    char *file = entry_path(directory, key, "", path) ? tw_read_file(path, &bytes) : NULL;
    *entry = (tw_cache_entry){.contents = file};
    entry_header header;
    if (file && bytes >= sizeof header) {
        memcpy(&header, file, sizeof header);
        if (header.checksum == checksum(file, bytes, key) && header.contents_bytes <= bytes - sizeof header &&
            read_rest(file + sizeof header + header.contents_bytes, file + bytes, files, entry)) {
            entry->bytes = header.contents_bytes;
            memmove(file, file + sizeof header, entry->bytes);
            return true;
        }
    }
    tw_cache_entry_free(entry);
    return false;
}

static char *serialise(tw_key key, const tw_cache_entry *entry, size_t *bytes) {
    const tw_dependencies *list = &entry->dependencies;
    *bytes = sizeof(entry_header) + entry->bytes + strlen(entry->output) + 1;
    for (size_t i = 0; i < list->count; i++) {
        *bytes += sizeof(uint64_t) + strlen(list->items[i].file->path) + 1;
    }
    entry_header *header = malloc(*bytes);
    if (!header) {
        return NULL;
    }
    char *at = stpcpy(mempcpy(header + 1, entry->contents, entry->bytes), entry->output) + 1;
    for (size_t i = 0; i < list->count; i++) {
        at = stpcpy(mempcpy(at, &list->items[i].hash, sizeof(uint64_t)), list->items[i].file->path) + 1;
    }
    header->contents_bytes = entry->bytes;
    header->checksum = checksum((const char *)header, *bytes, key);
    return (char *)header;
}

static void make_parents(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

void tw_disk_cache_store(const char *directory, tw_key key, const tw_cache_entry *entry) {
    char path[PATH_MAX];
    char draft[PATH_MAX];
    if (!entry_path(directory, key, "", path) || !entry_path(directory, key, ".XXXXXX", draft)) {
        return;
    }
    make_parents(path);
    const int reserved = mkstemp(draft);
    if (reserved < 0) {
        return;
    }
    close(reserved);
    size_t bytes = 0;
    char *file = serialise(key, entry, &bytes);
    if (!file || !tw_write_file(draft, file, bytes) || rename(draft, path)) {
        unlink(draft);
    }
    free(file);
}

void tw_cache_entry_free(tw_cache_entry *entry) {
    free(entry->contents);
    free(entry->output);
    free(entry->dependencies.items);
    *entry = (tw_cache_entry){0};
}
