/* Blocks of one size from an arena, which are used again. NULL is an empty list. */
#pragma once

#include "base/arena.h"

typedef struct __attribute__((may_alias)) tw_free_block {
    struct tw_free_block *next;
} tw_free_block;

/* Not cleared. NULL if there is no memory. */
static inline void *tw_free_list_take(tw_arena *arena, tw_free_block **list, size_t bytes) {
    tw_free_block *block = *list;
    if (!block) {
        return tw_arena_take(arena, bytes);
    }
    *list = block->next;
    __builtin_prefetch(block->next);
    return block;
}

static inline void tw_free_list_give(tw_free_block **list, void *memory) {
    tw_free_block *block = memory;
    block->next = *list;
    *list = block;
}
