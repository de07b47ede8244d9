/* The values of hand-written vector code, and how their room is reused. */
#pragma once

#include <stddef.h>

#include "front/api/sfpi/sfpi.h"
#include "tw_abi/sfpi_ops.h"

enum { TW_LANES = 32, TW_SFPI_VALUES = 512 };

typedef struct tw_sfpi_value {
    alignas(64) uint32_t at[TW_LANES];
    uint32_t taint;                   /* a mask of lanes */
    struct tw_sfpi_value *factors[2]; /* of a product whose lanes have not been worked out */
    bool fuses; /* it is a product that nothing has used, which the vendor's compiler would fuse into a sum */
} tw_sfpi_value;

typedef struct {
    tw_sfpi_value values[TW_SFPI_VALUES];
    uint16_t free[TW_SFPI_VALUES];
    bool kept[TW_SFPI_VALUES]; /* by the collection in progress */
    uint32_t free_count;
    uint32_t size;            /* how many of the values take part: few, so that they stay in the cache */
    tw_sfpi_value *staged[3]; /* for a transposition */
} tw_sfpi_values;

/* Leaves only the card's constants. */
void tw_values_reset(tw_sfpi_values *pool);

/* Frees the values that the processor no longer names. */
void tw_values_collect(tw_sfpi_values *pool, const tw_sfpi_context *context);

/* There must be a free one. Its lanes are not set. */
static inline tw_sfpi_value *tw_values_take(tw_sfpi_values *pool) {
    tw_sfpi_value *value = &pool->values[pool->free[--pool->free_count]];
    value->taint = 0;
    return value;
}

static inline uint32_t tw_values_handle(const tw_sfpi_values *pool, const tw_sfpi_value *value) {
    return TW_FIRST_HANDLE + (uint32_t)(value - pool->values);
}

/* NULL if the word is no handle. */
static inline tw_sfpi_value *tw_values_find(tw_sfpi_values *pool, uint32_t word) {
    const uint32_t index = word - TW_FIRST_HANDLE;
    return index < pool->size ? &pool->values[index] : NULL;
}
