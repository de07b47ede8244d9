/* A hash table in an arena, from keys that are already well mixed. A zeroed one is empty. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

typedef struct {
    uint64_t key;
    uint32_t value;
} tw_map_entry;

typedef struct {
    tw_map_entry *entries;
    uint32_t count, capacity;
} tw_map;

/* The value of a key, which is 0 at first, or NULL if there is no memory. The address holds until the next call. */
uint32_t *tw_map_at(tw_arena *arena, tw_map *map, uint64_t key);

/* Makes one key of several numbers. */
static inline uint64_t tw_mix(uint64_t key, uint64_t number) {
    key = (key ^ number) * 0x9E3779B97F4A7C15U + 1;
    return key ^ key >> 29;
}

static inline uint64_t tw_mix_text(uint64_t key, const char *text) {
    while (*text) {
        key = tw_mix(key, (unsigned char)*text++);
    }
    return key;
}
