#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pages.h"

enum { ALIGNMENT = 16, BLOCK_BYTES = 60 * 1024 };

struct tw_arena_block {
    tw_arena_block *older;
    size_t used, capacity;
    alignas(ALIGNMENT) unsigned char bytes[];
};

/* What a large arena holds is read all over, and would miss the TLB at every turn. */
enum { HUGE_CAPACITY = TW_HUGE_PAGE_BYTES - sizeof(tw_arena_block) };

static tw_arena_block *pop(tw_arena_block **list) {
    tw_arena_block *block = *list;
    *list = block->older;
    return block;
}

static tw_arena_block *allocate_block(tw_arena *arena, size_t capacity) {
    if (capacity != HUGE_CAPACITY) {
        return malloc(sizeof(tw_arena_block) + capacity);
    }
    if (arena->spare) {
        return pop(&arena->spare);
    }
    void *block = aligned_alloc(TW_HUGE_PAGE_BYTES, TW_HUGE_PAGE_BYTES);
    if (block) {
        madvise(block, TW_HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    }
    return block;
}

void *tw_arena_take(tw_arena *arena, size_t bytes) {
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    tw_arena_block *block = arena->newest;
    if (!block || block->capacity - block->used < bytes) {
        const size_t usual = arena->held_bytes < TW_HUGE_PAGE_BYTES / 2 ? BLOCK_BYTES : HUGE_CAPACITY;
        const size_t capacity = bytes > usual ? bytes : usual;
        arena->is_full |= arena->most_bytes && arena->held_bytes + capacity > arena->most_bytes;
        block = arena->is_full ? NULL : allocate_block(arena, capacity);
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

void *tw_arena_take_aligned(tw_arena *arena, size_t bytes, size_t alignment) {
    char *taken = tw_arena_take(arena, bytes + alignment - ALIGNMENT);
    return taken ? taken + -(uintptr_t)taken % alignment : NULL;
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

static void free_blocks(tw_arena_block *list) {
    while (list) {
        free(pop(&list));
    }
}

void tw_arena_free(tw_arena *arena) {
    free_blocks(arena->newest);
    free_blocks(arena->spare);
    *arena = (tw_arena){0};
}

void tw_arena_empty(tw_arena *arena) {
    tw_arena_block *spare = NULL;
    while (arena->newest) {
        tw_arena_block *block = pop(&arena->newest);
        if (block->capacity == HUGE_CAPACITY) {
            block->older = spare;
            spare = block;
        } else {
            free(block);
        }
    }
    tw_arena_free(arena);
    arena->spare = spare;
}
