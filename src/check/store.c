#include "check/store.h"

#include <string.h>

enum { FIRST_ITEMS = 4, FIRST_ENTRIES = 256 };

static void *or_escape(tw_store *store, void *memory) {
    if (!memory) {
        longjmp(store->escape, 1);
    }
    return memory;
}

void *tw_store_take(tw_store *store, size_t bytes) { return or_escape(store, tw_arena_take(&store->arena, bytes)); }

char *tw_store_format(tw_store *store, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = tw_arena_vformat(&store->arena, format, arguments);
    va_end(arguments);
    return or_escape(store, text);
}

void tw_store_grow(tw_store *store, void *items, uint32_t *capacity, size_t item_bytes) {
    const uint32_t wanted = *capacity ? 2 * *capacity : FIRST_ITEMS;
    void *larger = tw_store_take(store, wanted * item_bytes);
    if (*capacity) {
        const void *smaller = NULL;
        memcpy((void *)&smaller, items, sizeof smaller);
        memcpy(larger, smaller, *capacity * item_bytes);
    }
    memcpy(items, (const void *)&larger, sizeof larger);
    *capacity = wanted;
}

static tw_map_entry *probe(const tw_map *map, uint64_t key) {
    uint32_t index = (uint32_t)(key >> 32);
    for (;; index++) {
        tw_map_entry *entry = &map->entries[index & (map->capacity - 1)];
        if (entry->key == key || entry->key == 0) {
            return entry;
        }
    }
}

static void grow_map(tw_store *store, tw_map *map) {
    tw_map larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : FIRST_ENTRIES};
    larger.entries = TW_NEW(store, tw_map_entry, larger.capacity);
    for (uint32_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].key) {
            *probe(&larger, map->entries[i].key) = map->entries[i];
        }
    }
    *map = larger;
}

uint32_t *tw_map_at(tw_store *store, tw_map *map, uint64_t key) {
    if (2 * map->count >= map->capacity) {
        grow_map(store, map);
    }
    key |= 1; /* 0 marks a free entry */
    tw_map_entry *entry = probe(map, key);
    map->count += entry->key == 0;
    entry->key = key;
    return &entry->value;
}
