/* The values of hand-written vector code, and how their room is reused. */
#pragma once

#include <stddef.h>

#include "front/api/sfpi/sfpi.h"
#include "tw_abi/lanes.h"

enum { TW_LANES = 32, TW_POOL_VALUES = 512 };

typedef struct tw_lane_value {
    alignas(64) uint32_t at[TW_LANES];
    tw_lane_marks marks;
    struct tw_lane_value *factors[2]; /* of a product whose lanes have not been worked out */
    bool fuses; /* it is a product that nothing has used, which the vendor's compiler would fuse into a sum */
} tw_lane_value;

typedef struct {
    tw_lane_value values[TW_POOL_VALUES];
    uint16_t free[TW_POOL_VALUES];
    bool kept[TW_POOL_VALUES]; /* by the collection in progress */
    uint32_t free_count;
    uint32_t size;            /* how many of the values take part: few, so that they stay in the cache */
    tw_lane_value *staged[3]; /* for a transposition */
} tw_lane_pool;

/* Leaves only the card's constants. */
void tw_pool_reset(tw_lane_pool *pool);

/* Frees the values that the processor no longer names. */
void tw_pool_collect(tw_lane_pool *pool, const tw_lanes_context *context);

/* There must be a free one. Its lanes are not set. */
static inline tw_lane_value *tw_pool_take(tw_lane_pool *pool) {
    tw_lane_value *value = &pool->values[pool->free[--pool->free_count]];
    value->marks = (tw_lane_marks){0};
    return value;
}

static inline uint32_t tw_pool_handle(const tw_lane_pool *pool, const tw_lane_value *value) {
    return TW_FIRST_HANDLE + (uint32_t)(value - pool->values);
}

/* NULL if the word is no handle. */
static inline tw_lane_value *tw_pool_find(tw_lane_pool *pool, uint32_t word) {
    const uint32_t index = word - TW_FIRST_HANDLE;
    return index < pool->size ? &pool->values[index] : NULL;
}
