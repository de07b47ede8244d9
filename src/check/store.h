/* The memory of one launch's check. All of it goes at once, so nothing has a destructor.
 *
 * A request that fails jumps to `escape`, which every way into the checker sets. The check is abandoned there, so the
 * code in between never sees NULL. */
#pragma once

#include <setjmp.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct {
    tw_arena arena;
    jmp_buf escape;
} tw_store;

/* Zeroed. */
void *tw_store_take(tw_store *store, size_t bytes);
#define TW_NEW(store, type, count) ((type *)tw_store_take(store, sizeof(type) * (size_t)(count)))

char *tw_store_format(tw_store *store, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A growing array. A zeroed one is empty. */
#define TW_ARRAY(type)            \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

/* `items` is the address of the array's pointer. */
void tw_store_grow(tw_store *store, void *items, uint32_t *capacity, size_t item_bytes);

/* The address of a new last item, not initialised. */
#define TW_APPEND(store, array)                                                                          \
    ((array)->count < (array)->capacity                                                                  \
         ? (void)0                                                                                       \
         : tw_store_grow(store, (void *)&(array)->items, &(array)->capacity, sizeof((array)->items[0])), \
     &(array)->items[(array)->count++])

/* Blocks of one size that are used again. */
typedef struct __attribute__((may_alias)) tw_spare {
    struct tw_spare *next;
} tw_spare;

/* Not cleared. */
static inline void *tw_reuse(tw_store *store, tw_spare **spares, size_t bytes) {
    tw_spare *spare = *spares;
    if (!spare) {
        return tw_store_take(store, bytes);
    }
    *spares = spare->next;
    return spare;
}

static inline void tw_give_back(tw_spare **spares, void *block) {
    tw_spare *spare = block;
    spare->next = *spares;
    *spares = spare;
}

/* A hash table from keys that are already well mixed. A zeroed one is empty. */
typedef struct {
    uint64_t key;
    uint32_t value;
} tw_map_entry;

typedef struct {
    tw_map_entry *entries;
    uint32_t count, capacity;
} tw_map;

/* The value of a key, which is 0 at first. The address holds until the next call. */
uint32_t *tw_map_at(tw_store *store, tw_map *map, uint64_t key);

/* Makes one key of several numbers. */
static inline uint64_t tw_mix(uint64_t key, uint64_t number) {
    key = (key ^ number) * 0x9E3779B97F4A7C15U + 1;
    return key ^ key >> 29;
}
