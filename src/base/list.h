/* A growing array that reports a failed allocation. A zeroed list is empty; `free(list.items)` ends it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define TW_LIST(type)           \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* `items` is the address of the list's pointer. */
bool tw_list_grow(void *items, size_t *capacity, size_t needed, size_t item_bytes);

#define TW_LIST_RESERVE(list, needed) \
    ((needed) <= (list)->capacity || tw_list_grow(&(list)->items, &(list)->capacity, needed, sizeof *(list)->items))

/* The address of a new last item, not initialised, or NULL. */
#define TW_LIST_ADD(list) (TW_LIST_RESERVE(list, (list)->count + 1) ? &(list)->items[(list)->count++] : NULL)
