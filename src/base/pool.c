#include "base/pool.h"

enum { SLAB_BYTES = 16 * 1024 };

void *tw_pool_grow(tw_pool *pool, uint32_t size) {
    const uint32_t bytes = size < TW_POOL_SMALL_SIZES ? (size + 1) * TW_CACHE_LINE
                                                      : 2U << (TW_POOL_SMALL_BITS + size - TW_POOL_SMALL_SIZES);
    uint8_t *slab = tw_arena_take_aligned(&pool->arena, SLAB_BYTES, TW_CACHE_LINE);
    if (!slab) {
        return NULL;
    }
    for (uint32_t offset = (SLAB_BYTES / bytes - 1) * bytes; offset; offset -= bytes) {
        tw_pool_give(pool, slab + offset, bytes);
    }
    return slab;
}
