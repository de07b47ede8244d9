/* The one growable array. A zeroed list is empty. Its items lie either on the heap, where `free(list.items)` ends it,
 * or in an arena. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"

#define TW_LIST(type)           \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* `items` is the address of the list's pointer. `arena` is NULL for the heap. */
bool tw_list_grow(tw_arena *arena, void *items, size_t *capacity, size_t needed, size_t item_bytes);

/* False if there is no memory. */
#define TW_LIST_RESERVE_IN(arena, list, needed) \
    ((needed) <= (list)->capacity ||            \
     tw_list_grow(arena, &(list)->items, &(list)->capacity, needed, sizeof *(list)->items))
#define TW_LIST_RESERVE(list, needed) TW_LIST_RESERVE_IN(NULL, list, needed)

/* The address of a new last item, not initialised, or NULL. */
#define TW_LIST_ADD_IN(arena, list) \
    (TW_LIST_RESERVE_IN(arena, list, (list)->count + 1) ? &(list)->items[(list)->count++] : NULL)
#define TW_LIST_ADD(list) TW_LIST_ADD_IN(NULL, list)

/* Appends a value, or leaves the list as it was and the arena failed. */
#define TW_LIST_APPEND_IN(arena, list, ...)                       \
    do {                                                          \
        if (TW_LIST_RESERVE_IN(arena, list, (list)->count + 1)) { \
            (list)->items[(list)->count++] = (__VA_ARGS__);       \
        }                                                         \
    } while (0)
