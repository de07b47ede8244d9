#include "base/pool.h"

enum { SLAB_BYTES = 16 * 1024 };

void *tw_pool_grow(tw_pool *pool, uint32_t size) {
    const uint32_t bytes = 1U << (size + TW_POOL_SMALLEST_BITS);
    uint8_t *slab = tw_arena_take(&pool->arena, SLAB_BYTES + TW_CACHE_LINE);
    if (!slab) {
        return NULL;
    }
    slab += -(uintptr_t)slab % TW_CACHE_LINE;
    for (uint32_t offset = SLAB_BYTES - bytes; offset; offset -= bytes) {
        tw_pool_give(pool, slab + offset, bytes);
    }
    return slab;
}
