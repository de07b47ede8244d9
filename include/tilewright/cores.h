/* Worker cores, in logical coordinates. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "tilewright/status.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TW_MAX_CORES = 140 };

typedef struct {
    uint8_t x, y;
} tw_core;

/* Both corners are included. */
typedef struct {
    tw_core start, end;
} tw_core_range;

/* Ranges that do not overlap. */
typedef struct {
    uint32_t count;
    tw_core_range ranges[TW_MAX_CORES];
} tw_core_set;

TW_API uint32_t tw_core_set_size(const tw_core_set *set);
TW_API bool tw_core_set_contains(const tw_core_set *set, tw_core core);
/* The smallest rectangle around a set that is not empty. */
TW_API tw_core_range tw_core_set_bounds(const tw_core_set *set);
/* Lists the cores range by range, each by rows or by columns: the order of a tensor's shards. Returns how many. */
TW_API uint32_t tw_core_set_list(const tw_core_set *set, bool by_rows, tw_core cores[TW_MAX_CORES]);

#ifdef __cplusplus
}
#endif
