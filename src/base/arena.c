#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 16, BLOCK_BYTES = 60 * 1024 };

struct tw_arena_block {
    tw_arena_block *older;
    size_t used, capacity;
    alignas(ALIGNMENT) unsigned char bytes[];
};

void *tw_arena_take(tw_arena *arena, size_t bytes) {
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    tw_arena_block *block = arena->newest;
    if (!block || block->capacity - block->used < bytes) {
        const size_t capacity = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        arena->is_full |= arena->most_bytes && arena->held_bytes + capacity > arena->most_bytes;
        block = arena->is_full ? NULL : malloc(sizeof *block + capacity);
        if (!block) {
            arena->failed = true;
            return NULL;
        }
        *block = (tw_arena_block){.older = arena->newest, .capacity = capacity};
        arena->newest = block;
        arena->held_bytes += capacity;
    }
    void *taken = block->bytes + block->used;
    block->used += bytes;
    return memset(taken, 0, bytes);
}

void *tw_arena_copy(tw_arena *arena, const void *source, size_t bytes) {
    void *copy = tw_arena_take(arena, bytes);
    return copy && bytes ? memcpy(copy, source, bytes) : copy;
}

char *tw_arena_vformat(tw_arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    const size_t bytes = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = tw_arena_take(arena, bytes);
    if (text) {
        vsnprintf(text, bytes, format, arguments);
    }
    return text;
}

char *tw_arena_format(tw_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = tw_arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void tw_arena_free(tw_arena *arena) {
    while (arena->newest) {
        tw_arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
    *arena = (tw_arena){0};
}
