#include "spec/core_sets.h"

#include "base/error.h"
#include "base/numbers.h"

static uint32_t side(uint8_t start, uint8_t end) { return end < start ? 0 : end - start + 1U; }

static uint32_t range_count(const tw_core_set *set) { return tw_min(set->count, TW_MAX_CORES); }

uint32_t tw_core_set_size(const tw_core_set *set) {
    uint32_t size = 0;
    for (uint32_t i = 0; i < range_count(set); i++) {
        const tw_core_range range = set->ranges[i];
        size += side(range.start.x, range.end.x) * side(range.start.y, range.end.y);
    }
    return size;
}

bool tw_core_set_contains(const tw_core_set *set, tw_core core) {
    for (uint32_t i = 0; i < range_count(set); i++) {
        const tw_core_range range = set->ranges[i];
        if (core.x >= range.start.x && core.x <= range.end.x && core.y >= range.start.y && core.y <= range.end.y) {
            return true;
        }
    }
    return false;
}

uint32_t tw_core_set_list(const tw_core_set *set, bool by_rows, tw_core cores[TW_MAX_CORES]) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < range_count(set); i++) {
        const tw_core_range range = set->ranges[i];
        const uint32_t width = side(range.start.x, range.end.x);
        const uint32_t height = side(range.start.y, range.end.y);
        for (uint32_t at = 0; at < width * height && count < TW_MAX_CORES; at++) {
            const uint32_t x = by_rows ? at % width : at / height;
            const uint32_t y = by_rows ? at / width : at % height;
            cores[count++] = (tw_core){(uint8_t)(range.start.x + x), (uint8_t)(range.start.y + y)};
        }
    }
    return count;
}

tw_core_range tw_core_set_bounds(const tw_core_set *set) {
    tw_core_range bounds = set->ranges[0];
    for (uint32_t i = 1; i < range_count(set); i++) {
        bounds.start.x = (uint8_t)tw_min(bounds.start.x, set->ranges[i].start.x);
        bounds.start.y = (uint8_t)tw_min(bounds.start.y, set->ranges[i].start.y);
        bounds.end.x = (uint8_t)tw_max(bounds.end.x, set->ranges[i].end.x);
        bounds.end.y = (uint8_t)tw_max(bounds.end.y, set->ranges[i].end.y);
    }
    return bounds;
}

tw_status tw_core_set_check(const tw_core_set *set, uint32_t grid_x, uint32_t grid_y, const char *owner,
                            tw_error *error) {
    if (set->count > TW_MAX_CORES) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "%s has %u core ranges; the limit is %d", owner, set->count,
                       TW_MAX_CORES);
    }
    uint32_t taken[TW_MAX_GRID_SIDE] = {0};
    for (uint32_t i = 0; i < set->count; i++) {
        const tw_core start = set->ranges[i].start;
        const tw_core end = set->ranges[i].end;
        if (end.x < start.x || end.y < start.y) {
            return tw_fail(error, TW_ERROR_ARGUMENT, "%s has a core range from (%u, %u) back to (%u, %u)", owner,
                           start.x, start.y, end.x, end.y);
        }
        if (end.x >= tw_min(grid_x, TW_MAX_GRID_SIDE) || end.y >= tw_min(grid_y, TW_MAX_GRID_SIDE)) {
            return tw_fail(error, TW_ERROR_ARGUMENT,
                           "%s names core (%u, %u), outside the %u x %u grid; the chip setting chooses the grid", owner,
                           end.x, end.y, grid_x, grid_y);
        }
        const uint32_t columns = (2U << end.x) - (1U << start.x);
        for (uint32_t y = start.y; y <= end.y; y++) {
            if (taken[y] & columns) {
                return tw_fail(error, TW_ERROR_ARGUMENT, "%s names core (%d, %u) twice", owner,
                               __builtin_ctz(taken[y] & columns), y);
            }
            taken[y] |= columns;
        }
    }
    return TW_OK;
}
