/* What the files behind a binary hold now. A file is read again only when `stat` says that it may have changed. */
#pragma once

#include <stdint.h>
#include <sys/stat.h>
#include <time.h>

#include "base/arena.h"
#include "base/list.h"
#include "base/read_file.h"

enum { TW_MAX_SOURCE_BYTES = 16 << 20, TW_FILE_BUCKETS = 512 };

typedef struct tw_file {
    struct tw_file *next;
    const char *path;
    uint64_t round; /* in which it was last looked at */
    uint64_t hash;  /* of the contents; 0 if there are none to read */
    struct stat seen;
    bool settled; /* old enough when read that another edit must show in `seen` */
} tw_file;

/* A zeroed tw_files is ready once `round` is 1. Raising `round` makes every file due for another look. */
typedef struct {
    tw_arena arena;
    uint64_t round;
    tw_file *buckets[TW_FILE_BUCKETS];
} tw_files;

/* A file, and its hash when a binary was built. */
typedef struct {
    tw_file *file;
    uint64_t hash;
} tw_dependency;

typedef TW_LIST(tw_dependency) tw_dependencies;

/* The file at `path` as it is in this round, or NULL if out of memory. */
tw_file *tw_files_look(tw_files *files, const char *path);
bool tw_dependencies_add(tw_dependencies *list, tw_file *file);
bool tw_dependencies_hold(tw_files *files, const tw_dependencies *list);

bool tw_write_file(const char *path, const void *contents, size_t bytes);
bool tw_is_under(const char *path, const char *directory);
int64_t tw_nanoseconds(struct timespec time);
int64_t tw_clock_nanoseconds(clockid_t clock);
