#include "report/profile/doubt.h"

#include "base/numbers.h"

/* Below this share of a launch, even a large error in the traffic moves the launch's time little. */
enum { LEAST_PERCENT = 10 };

static bool read_one_core(const tw_recorded_transfer *a, const tw_recorded_transfer *b) {
    return a->kind == TW_TRANSFER_READ && b->kind == TW_TRANSFER_READ && !a->remote.is_dram && !b->remote.is_dram &&
           a->remote.index == b->remote.index;
}

static bool multicast_to_one_rectangle(const tw_recorded_transfer *a, const tw_recorded_transfer *b) {
    return a->is_multicast && b->is_multicast && a->start.x == b->start.x && a->start.y == b->start.y &&
           a->end.x == b->end.x && a->end.y == b->end.y;
}

static const struct {
    const char *name;
    bool (*compete)(const tw_recorded_transfer *a, const tw_recorded_transfer *b);
    uint32_t least_cores; /* reads by nine cores are predicted well, and those by 25 are not */
} kinds[] = {{"many cores reading one core's L1 at once", read_one_core, 16},
             {"many cores multicasting to one rectangle at once", multicast_to_one_rectangle, 4}};

/* Whether enough cores had such a transfer under way together with the step's. Transfers are listed as they were
 * issued. Looking back no further than the step is long keeps the whole search linear. */
static bool is_of_kind(const tw_recording *recording, const tw_path_step *step, size_t kind) {
    const tw_recorded_transfer *all = recording->transfers.items;
    const tw_recorded_transfer *own = &all[step->transfer - 1];
    const tw_recorded_transfer *other = own;
    while (other > all && other[-1].issued + (step->end - step->start) >= step->start) {
        --other;
    }
    bool is_counted[TW_MAX_TENSIX_CORES] = {false};
    uint32_t cores = 0;
    for (; other < all + recording->transfers.count && other->issued < step->end; ++other) {
        if (other->landed > step->start && other->noc == own->noc && kinds[kind].compete(own, other)) {
            cores += !is_counted[tw_core_of(other->processor)];
            is_counted[tw_core_of(other->processor)] = true;
        }
    }
    return cores >= kinds[kind].least_cores;
}

void tw_find_doubt(const tw_recording *recording, const tw_path *path, tw_profile *profile) {
    for (size_t kind = 0; kind < TW_COUNT_OF(kinds); ++kind) {
        uint64_t cycles = 0;
        for (size_t i = 0; i < path->count; ++i) {
            const tw_path_step *step = &path->items[i];
            cycles += step->transfer && is_of_kind(recording, step, kind) ? step->end - step->start : 0;
        }
        if (cycles > profile->doubt_cycles && 100 * cycles >= LEAST_PERCENT * profile->cycles) {
            profile->doubt = kinds[kind].name;
            profile->doubt_cycles = cycles;
        }
    }
}
