/* Short-lived blocks of a launch, recycled by size. */
#pragma once

#include <stdint.h>

#include "base/free_list.h"

enum { TW_CACHE_LINE = 64 };
/* Sizes rise by a cache line up to 512 B, and then double up to 16 KiB. */
enum { TW_POOL_SMALL_BITS = 9, TW_POOL_SMALL_SIZES = (1 << TW_POOL_SMALL_BITS) / TW_CACHE_LINE };
enum { TW_POOL_SIZES = TW_POOL_SMALL_SIZES + 5 };

/* Any address will do. GCC drops the calls of a function that only prefetches, unless it is inlined first. */
static inline __attribute__((always_inline)) void tw_prefetch_at(const void *first, size_t offset) {
    __builtin_prefetch((const void *)((uintptr_t)first + offset));  // NOLINT(performance-no-int-to-ptr)
}

static inline __attribute__((always_inline)) void tw_prefetch_lines(const void *first, size_t bytes) {
#pragma GCC unroll 16
    for (size_t offset = 0; offset < bytes; offset += TW_CACHE_LINE) {
        tw_prefetch_at(first, offset);
    }
}

/* For a list that is being appended to. Its next lines have long left the cache, or lie in another thread's, and a
 * store that misses holds up all that follow it. */
static inline __attribute__((always_inline)) void tw_prefetch_to_write(const void *first, size_t offset) {
    const void *line = (const void *)((uintptr_t)first + offset);  // NOLINT(performance-no-int-to-ptr)
#ifdef __x86_64__
    __asm__("prefetchw (%0)" : : "r"(line)); /* compilers leave it out for the oldest CPUs, which ignore it */
#else
    __builtin_prefetch(line, 1);
#endif
}

typedef struct {
    tw_arena arena;
    tw_free_block *free[TW_POOL_SIZES];
} tw_pool;

static inline uint32_t tw_pool_size_of(uint32_t bytes) {
    const uint32_t last = bytes - (bytes != 0);
    return last >> TW_POOL_SMALL_BITS ? TW_POOL_SMALL_SIZES + 31 - TW_POOL_SMALL_BITS - (uint32_t)__builtin_clz(last)
                                      : last / TW_CACHE_LINE;
}

/* Gives one block, and keeps others of its size beside it. */
void *tw_pool_grow(tw_pool *pool, uint32_t size);

/* Aligned to a cache line, and not cleared. NULL if there is no memory. */
static inline void *tw_pool_take(tw_pool *pool, uint32_t bytes) {
    const uint32_t size = tw_pool_size_of(bytes);
    tw_free_block *block = pool->free[size];
    if (!block) {
        return tw_pool_grow(pool, size);
    }
    pool->free[size] = block->next;
    __builtin_prefetch(block->next);
    return block;
}

/* All of the block that the next take will give. */
static inline __attribute__((always_inline)) void tw_pool_prefetch(const tw_pool *pool, uint32_t bytes) {
    tw_prefetch_lines(pool->free[tw_pool_size_of(bytes)], bytes);
}

static inline void tw_pool_give(tw_pool *pool, void *memory, uint32_t bytes) {
    tw_free_list_give(&pool->free[tw_pool_size_of(bytes)], memory);
}

static inline void tw_pool_free(tw_pool *pool) {
    tw_arena_free(&pool->arena);
    *pool = (tw_pool){0};
}
