/* Memory that is freed all at once. A zeroed tw_arena is empty and ready. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct tw_arena_block tw_arena_block;

typedef struct {
    tw_arena_block *newest;
    tw_arena_block *spare; /* huge pages, from before it was emptied */
    size_t held_bytes;
    size_t most_bytes; /* past which a request fails; 0 for no limit */
    bool is_full;      /* one did for that reason */
    bool failed;       /* some request got NULL, so a builder may check once at its end */
} tw_arena;

/* Zeroed and aligned to 16 bytes, or NULL. */
void *tw_arena_take(tw_arena *arena, size_t bytes);
/* The same for a larger power of two. */
void *tw_arena_take_aligned(tw_arena *arena, size_t bytes, size_t alignment);
void *tw_arena_copy(tw_arena *arena, const void *source, size_t bytes);
char *tw_arena_format(tw_arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *tw_arena_vformat(tw_arena *arena, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
void tw_arena_free(tw_arena *arena);
/* The same, but it keeps the huge pages that it used for its next requests: the system is slow to give new ones. */
void tw_arena_empty(tw_arena *arena);

#define TW_ARENA_NEW(arena, type, count) ((type *)tw_arena_take(arena, sizeof(type) * (size_t)(count)))
