#include "ops/grid.h"

#include "base/numbers.h"

tw_share tw_share_of(uint32_t total, uint32_t parts, uint32_t index) {
    const uint32_t each = total / parts;
    const uint32_t longer = total % parts;
    return (tw_share){index * each + tw_min(index, longer), each + (index < longer)};
}

static tw_core_range range_of(uint32_t x, uint32_t y, uint32_t width, uint32_t height) {
    return (tw_core_range){{(uint8_t)x, (uint8_t)y}, {(uint8_t)(x + width - 1), (uint8_t)(y + height - 1)}};
}

tw_core_set tw_rectangle(uint32_t x, uint32_t y, uint32_t width, uint32_t height) {
    return (tw_core_set){.count = 1, .ranges = {range_of(x, y, width, height)}};
}

tw_core_set tw_first_cores(const tw_target *target, uint32_t count) {
    const uint32_t whole_rows = count / target->grid_x;
    tw_core_set set = {0};
    if (whole_rows) {
        set.ranges[set.count++] = range_of(0, 0, target->grid_x, whole_rows);
    }
    if (count % target->grid_x) {
        set.ranges[set.count++] = range_of(0, whole_rows, count % target->grid_x, 1);
    }
    return set;
}

/* Adds a run of one row, to a range that it continues downwards if there is one. */
static void add_run(tw_core_set *set, tw_core_range run) {
    for (uint32_t i = 0; i < set->count; ++i) {
        tw_core_range *range = &set->ranges[i];
        if (range->start.x == run.start.x && range->end.x == run.end.x && range->end.y + 1 == run.start.y) {
            range->end.y = run.start.y;
            return;
        }
    }
    set->ranges[set->count++] = run;
}

tw_core_set tw_core_set_of(const tw_core *cores, uint32_t count) {
    uint32_t rows[UINT8_MAX + 1] = {0};
    for (uint32_t i = 0; i < count; ++i) {
        rows[cores[i].y] |= 1U << cores[i].x;
    }
    tw_core_set set = {0};
    for (uint32_t y = 0; y <= UINT8_MAX; ++y) {
        while (rows[y]) {
            const uint32_t x = (uint32_t)__builtin_ctz(rows[y]);
            const uint32_t width = (uint32_t)__builtin_ctz(~(rows[y] >> x));
            add_run(&set, range_of(x, y, width, 1));
            rows[y] &= ~0U << (x + width);
        }
    }
    return set;
}
