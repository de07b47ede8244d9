#include "tensix/lanes_pool.h"

#include <string.h>

#include "base/numbers.h"
#include "tensix/formats.h"

enum { REGISTERS = 32, FIRST_SIZE = 64, SCAN_BYTES = 128 };

static void free_all_but(tw_lane_pool *pool, const bool kept[TW_POOL_VALUES]) {
    pool->free_count = 0;
    for (uint32_t index = pool->size; index-- > 0;) {
        pool->values[index].in_use = kept[index];
        if (!kept[index]) {
            pool->free[pool->free_count++] = (uint16_t)index;
        }
    }
}

void tw_pool_reset(tw_lane_pool *pool) {
    static const uint32_t constants[TW_LANE_CONSTANTS] = {
        [TW_PLUS_ONE] = TW_ONE, [TW_MINUS_ONE] = TW_SIGN | TW_ONE, [TW_POINT_8373] = 0x3F56594B};
    pool->size = FIRST_SIZE;
    free_all_but(pool, (const bool[TW_POOL_VALUES]){0});
    memset((void *)pool->staged, 0, sizeof pool->staged);
    for (uint32_t i = 0; i < TW_LANE_CONSTANTS; i++) {
        tw_pool_take_scalar(pool, constants[i]);
    }
    for (uint32_t lane = 0; lane < TW_LANES; lane++) {
        pool->values[TW_TWICE_THE_LANE].at[lane] = 2 * lane;
    }
}

/* A factor has been read, so it has no factors of its own. */
static void keep(const tw_lane_pool *pool, const tw_lane_value *value, bool kept[TW_POOL_VALUES]) {
    kept[value - pool->values] = true;
    if (value->factors[0]) {
        kept[value->factors[0] - pool->values] = true;
        kept[value->factors[1] - pool->values] = true;
    }
}

static void keep_named(tw_lane_pool *pool, const void *words, size_t count, bool kept[TW_POOL_VALUES]) {
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (const uint8_t *)words + i * sizeof word, sizeof word);
        const tw_lane_value *value = tw_pool_find(pool, word);
        if (value) {
            keep(pool, value, kept);
        }
    }
}

/* Most of the RAM has no handle in it, and this loop vectorises. */
static bool may_hold_handles(const uint8_t *bytes) {
    uint32_t found = 0;
    for (size_t at = 0; at < SCAN_BYTES; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, bytes + at, sizeof word);
        found |= -(uint32_t)(word / TW_POOL_VALUES == TW_FIRST_HANDLE / TW_POOL_VALUES);
    }
    return found;
}

void tw_pool_collect(tw_lane_pool *pool, const tw_lanes_context *context) {
    bool kept[TW_POOL_VALUES] = {0};
    memset(kept, true, TW_LANE_CONSTANTS);
    for (uint32_t i = 0; i < 3 && pool->staged[i]; i++) {
        keep(pool, pool->staged[i], kept);
    }
    keep_named(pool, context->registers, REGISTERS, kept);
    for (uint32_t at = 0; at < context->private_bytes; at += SCAN_BYTES) {
        const uint32_t bytes = tw_min(SCAN_BYTES, context->private_bytes - at);
        if (bytes < SCAN_BYTES || may_hold_handles(context->private_ram + at)) {
            keep_named(pool, context->private_ram + at, bytes / sizeof(uint32_t), kept);
        }
    }
    free_all_but(pool, kept);
    if (pool->free_count < pool->size / 2 && pool->size < TW_POOL_VALUES) {
        pool->size *= 2;
        free_all_but(pool, kept);
    }
}
