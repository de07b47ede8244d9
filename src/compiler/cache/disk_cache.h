/* Binaries on disk, shared by every process of a user.
 *
 * An entry is one file: a checksum, the files that it was built from with their hashes, its contents and
 * the compiler's warnings. It appears by a rename, so no reader sees half of one. A cache that cannot be read or
 * written only costs time. */
#pragma once

#include "compiler/request.h"

typedef struct {
    char *contents; /* to be freed */
    size_t bytes;
    char *output; /* what the compiler printed, to be freed */
    tw_dependencies dependencies;
} tw_cache_entry;

/* TILEWRIGHT_CACHE, or tilewright/ in the user's cache folder. NULL if there is none. */
const char *tw_disk_cache_directory(tw_arena *arena);
/* True if there is a sound entry and none of its files has changed. */
bool tw_disk_cache_load(const char *directory, tw_key key, tw_files *files, tw_cache_entry *entry);
void tw_disk_cache_store(const char *directory, tw_key key, const tw_cache_entry *entry);
void tw_cache_entry_free(tw_cache_entry *entry);
