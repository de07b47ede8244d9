#include "base/list.h"

#include <stdlib.h>
#include <string.h>

bool tw_list_grow(tw_arena *arena, void *items, size_t *capacity, size_t needed, size_t item_bytes) {
    const size_t doubled = *capacity ? 2 * *capacity : 4;
    const size_t wanted = doubled > needed ? doubled : needed;
    void *old = NULL;
    memcpy(&old, items, sizeof old);
    void *memory = arena ? tw_arena_take(arena, wanted * item_bytes) : reallocarray(old, wanted, item_bytes);
    if (!memory) {
        return false;
    }
    if (arena && old) {
        memcpy(memory, old, *capacity * item_bytes);
    }
    memcpy(items, &memory, sizeof memory);
    *capacity = wanted;
    return true;
}
