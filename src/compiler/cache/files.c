#include "compiler/cache/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

int64_t tw_nanoseconds(struct timespec time) { return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec; }

int64_t tw_clock_nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return tw_nanoseconds(now);
}

bool tw_is_under(const char *path, const char *directory) {
    const size_t length = strlen(directory);
    return strncmp(path, directory, length) == 0 && path[length] == '/';
}

bool tw_write_file(const char *path, const void *contents, size_t bytes) {
    FILE *file = fopen(path, "we");
    if (!file) {
        return false;
    }
    const bool written = fwrite(contents, 1, bytes, file) == bytes;
    return fclose(file) == 0 && written;
}

static bool looks_the_same(const struct stat *a, const struct stat *b) {
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           tw_nanoseconds(a->st_mtim) == tw_nanoseconds(b->st_mtim) &&
           tw_nanoseconds(a->st_ctim) == tw_nanoseconds(b->st_ctim);
}

/* Two edits within one tick of the file system's clock leave the same times. Some count in whole seconds. */
static bool is_settled(const struct stat *status) {
    const int64_t tick = status->st_ctim.tv_nsec ? 20000000 : 2000000000;
    return tw_clock_nanoseconds(CLOCK_REALTIME) - tw_nanoseconds(status->st_ctim) > tick;
}

/* False if out of memory. */
static bool refresh(const tw_files *files, tw_file *file) {
    struct stat status;
    if (file->round == files->round) {
        return true;
    }
    if (stat(file->path, &status) || !S_ISREG(status.st_mode)) {
        file->hash = 0;
        file->settled = false;
    } else if (!file->settled || !looks_the_same(&status, &file->seen)) {
        const bool settled = is_settled(&status);
        size_t bytes = 0;
        char *contents = tw_read_file(file->path, &bytes);
        if (!contents && errno == ENOMEM) {
            return false;
        }
        file->hash = contents ? XXH3_64bits(contents, bytes) | 1 : 0;
        file->seen = status;
        file->settled = settled && contents;
        free(contents);
    }
    file->round = files->round;
    return true;
}

tw_file *tw_files_look(tw_files *files, const char *path) {
    const size_t length = strlen(path);
    tw_file **bucket = &files->buckets[XXH3_64bits(path, length) % TW_FILE_BUCKETS];
    tw_file *file = *bucket;
    while (file && strcmp(file->path, path) != 0) {
        file = file->next;
    }
    if (!file) {
        file = TW_ARENA_NEW(&files->arena, tw_file, 1);
        const char *copy = tw_arena_copy(&files->arena, path, length + 1);
        if (!file || !copy) {
            return NULL;
        }
        file->path = copy;
        file->next = *bucket;
        *bucket = file;
    }
    return refresh(files, file) ? file : NULL;
}

bool tw_dependencies_add(tw_dependencies *list, tw_file *file) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].file == file) {
            return true;
        }
    }
    tw_dependency *added = file ? TW_LIST_ADD(list) : NULL;
    if (added) {
        *added = (tw_dependency){file, file->hash};
    }
    return added != NULL;
}

bool tw_dependencies_hold(tw_files *files, const tw_dependencies *list) {
    for (size_t i = 0; i < list->count; i++) {
        if (!refresh(files, list->items[i].file) || list->items[i].file->hash != list->items[i].hash) {
            return false;
        }
    }
    return true;
}
