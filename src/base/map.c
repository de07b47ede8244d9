#include "base/map.h"

enum { FIRST_ENTRIES = 256 };

static tw_map_entry *probe(const tw_map *map, uint64_t key) {
    uint32_t index = (uint32_t)(key >> 32);
    for (;; index++) {
        tw_map_entry *entry = &map->entries[index & (map->capacity - 1)];
        if (entry->key == key || entry->key == 0) {
            return entry;
        }
    }
}

static bool grow(tw_arena *arena, tw_map *map) {
    tw_map larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : FIRST_ENTRIES};
    larger.entries = TW_ARENA_NEW(arena, tw_map_entry, larger.capacity);
    if (!larger.entries) {
        return false;
    }
    for (uint32_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].key) {
            *probe(&larger, map->entries[i].key) = map->entries[i];
        }
    }
    *map = larger;
    return true;
}

uint32_t *tw_map_at(tw_arena *arena, tw_map *map, uint64_t key) {
    if (2 * map->count >= map->capacity && !grow(arena, map)) {
        return NULL;
    }
    key |= 1; /* 0 marks a free entry */
    tw_map_entry *entry = probe(map, key);
    map->count += entry->key == 0;
    entry->key = key;
    return &entry->value;
}
