#include "front/api/sfpi/values.h"

#include <string.h>

#include "spec/formats.h"

enum { FIRST_SIZE = 64, REGISTERS = 32, STACK_POINTER = 2 };

/* A stale word may name a free value, so such a one must not lead anywhere. */
static void release(tw_sfpi_values *pool, uint32_t first, uint32_t end) {
    uint32_t count = pool->free_count;
    for (uint32_t index = end; index-- > first;) {
        if (!pool->kept[index]) {
            pool->values[index].factors[0] = NULL;
            pool->values[index].fuses = false;
            pool->free[count++] = (uint16_t)index;
        }
    }
    pool->free_count = count;
}

void tw_values_reset(tw_sfpi_values *pool) {
    static const uint32_t constants[TW_LANE_CONSTANTS] = {
        [TW_PLUS_ONE] = TW_ONE, [TW_MINUS_ONE] = TW_SIGN | TW_ONE, [TW_POINT_8373] = 0x3F56594B};
    memset(pool->kept, false, sizeof pool->kept);
    memset((void *)pool->staged, 0, sizeof pool->staged);
    pool->size = FIRST_SIZE;
    pool->free_count = 0;
    release(pool, 0, pool->size);
    for (uint32_t i = 0; i < TW_LANE_CONSTANTS; i++) {
        tw_sfpi_value *value = tw_values_take(pool);
        for (uint32_t lane = 0; lane < TW_LANES; lane++) {
            value->at[lane] = i == TW_TWICE_THE_LANE ? 2 * lane : constants[i];
        }
    }
}

/* A factor has been read, so it has no factors of its own. */
static void keep(tw_sfpi_values *pool, const tw_sfpi_value *value) {
    pool->kept[value - pool->values] = true;
    if (value->factors[0]) {
        pool->kept[value->factors[0] - pool->values] = true;
        pool->kept[value->factors[1] - pool->values] = true;
    }
}

static void keep_named(tw_sfpi_values *pool, const void *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (const uint8_t *)words + i * sizeof word, sizeof word);
        const tw_sfpi_value *value = tw_values_find(pool, word);
        if (value) {
            keep(pool, value);
        }
    }
}

static void sweep(tw_sfpi_values *pool) {
    memset(pool->kept, true, TW_LANE_CONSTANTS);
    for (uint32_t i = 0; i < 3 && pool->staged[i]; i++) {
        keep(pool, pool->staged[i]);
    }
    pool->free_count = 0;
    release(pool, TW_LANE_CONSTANTS, pool->size);
    if (pool->free_count < pool->size / 2 && pool->size < TW_SFPI_VALUES) {
        release(pool, pool->size, 2 * pool->size);
        pool->size *= 2;
    }
    memset(pool->kept, false, pool->size);
}

void tw_values_collect(tw_sfpi_values *pool, const tw_sfpi_context *context) {
    const uint32_t top = (context->registers[STACK_POINTER] - context->private_base) & ~3U;
    const uint32_t stack = top <= context->private_bytes ? top : context->end_static;
    keep_named(pool, context->registers, REGISTERS);
    keep_named(pool, context->private_ram + context->first_static, (context->end_static - context->first_static) / 4);
    keep_named(pool, context->private_ram + stack, (context->private_bytes - stack) / 4);
    sweep(pool);
}
