#include "report/profile/zones.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

static uint32_t kind_named(const char *processor) {
    uint32_t kind = 0;
    while (processor != tw_processor_name(kind)) {
        ++kind;
    }
    return kind;
}

uint32_t tw_zone_processor(const tw_recording *recording, const tw_zone *zone) {
    return tw_processor_on(tw_core_number(recording->chip, zone->core), kind_named(zone->processor));
}

static int by_name(const void *left, const void *right) {
    const tw_zone_total *a = left;
    const tw_zone_total *b = right;
    const int order = strcmp(a->name, b->name);
    return order ? order : (int)kind_named(a->processor) - (int)kind_named(b->processor);
}

bool tw_add_up_zones(const tw_recording *recording, tw_arena *arena, tw_zone_totals *totals) {
    for (size_t i = 0; i < recording->zones.count; ++i) {
        const tw_zone *zone = &recording->zones.items[i];
        size_t at = 0;
        while (at < totals->count &&
               (totals->items[at].processor != zone->processor || strcmp(totals->items[at].name, zone->name) != 0)) {
            ++at;
        }
        if (at == totals->count) {
            TW_LIST_APPEND_IN(arena, totals, (tw_zone_total){zone->name, zone->processor, .least = UINT64_MAX});
        }
        if (arena->failed) {
            return false;
        }
        tw_zone_total *total = &totals->items[at];
        ++total->passages;
        total->cycles += zone->cycles;
        total->least = tw_min64(total->least, zone->cycles);
        total->most = tw_max64(total->most, zone->cycles);
    }
    if (totals->count) {
        qsort(totals->items, totals->count, sizeof *totals->items, by_name);
    }
    return true;
}
