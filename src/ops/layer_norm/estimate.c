/* The constants are fitted to the cycles that the model predicts; docs/kernel-speed.md has the method. */
#include "ops/layer_norm/estimate.h"

#include <math.h>

#include "base/numbers.h"

enum {
    /* Cycles of a core. */
    START = 450,
    FIRST_READ = 1080,
    NORMALISE_TILE = 520,
    SUM_TILE = 300,
    SPLIT_TILE = 550,
    STREAM_TILE = 100,
    CONCLUDE_ROW = 725,
    EXCHANGE = 420,
    EXCHANGE_MEMBER = 80,
    /* Bytes a cycle, reads and writes together. */
    DRAM_BANK_RATE = 64,
    L1_BANK_RATE = 55,
    NOC_RATE = 1280
};
static const double exchange_pair = 1.05; /* all pairs of a group share a few links */
static const double exposed = 0.47;       /* the part of one row's transfers that no work hides */
static const double crowded = 0.68;       /* more time, if all cores go through the banks of DRAM in step */

/* From 0, where the cores start evenly over the banks, to nearly 1, where all start in the same. */
static double crowding(const tw_norm_stage *stage, uint32_t banks) {
    uint32_t starts[TW_MAX_CORES] = {0};
    uint32_t most = 1;
    for (uint32_t i = 0; i < stage->places_count; ++i) {
        const tw_norm_place *place = &stage->places[i];
        const uint32_t page = place->rows.first * stage->x->paging.page_columns + place->tiles.first;
        most = tw_max(most, ++starts[page % tw_min(banks, TW_MAX_CORES)]);
    }
    return 1 - (double)stage->places_count / most / banks;
}

static double transfer_cycles(const tw_norm_stage *stage, const tw_operand *tensor) {
    if (!tensor->present || tw_norm_is_local(stage, tensor)) {
        return 0;
    }
    const tw_paging *paging = &tensor->paging;
    const double bytes = (double)paging->page_rows * paging->page_columns * paging->page_bytes;
    if (tensor->spec.memory.buffer == TW_DRAM) {
        return bytes / (DRAM_BANK_RATE * paging->banks) * (1 + crowded * crowding(stage, paging->banks));
    }
    return bytes / tw_min(NOC_RATE, L1_BANK_RATE * paging->banks);
}

static double row_cycles(const tw_norm_stage *stage, bool streams) {
    const double members = stage->members;
    const double sums = stage->residual->present || stage->sum->present ? 1 + streams : 0;
    const double tile = sums * SUM_TILE + streams * STREAM_TILE + stage->kcat * SPLIT_TILE;
    const double tiles = stage->places[0].tiles.count;
    if (stage->kind == TW_NORM_NONE) {
        return tiles * tile;
    }
    const double exchange = members > 1 ? EXCHANGE + members * (EXCHANGE_MEMBER + members * exchange_pair) : 0;
    return tiles * (tile + NORMALISE_TILE) + CONCLUDE_ROW + exchange;
}

double tw_norm_estimate(const tw_norm_stage *stage, uint32_t room) {
    const bool streams = tw_norm_resident_bytes(stage) > room && stage->kind != TW_NORM_NONE;
    const double rows = stage->places[0].rows.count; /* the first core is the busiest */
    const double reads = (transfer_cycles(stage, stage->x) + transfer_cycles(stage, stage->residual)) * (1 + streams);
    const double transfers = reads + transfer_cycles(stage, stage->y) + transfer_cycles(stage, stage->sum);
    return START + (reads > 0 ? FIRST_READ : 0) + hypot(rows * row_cycles(stage, streams), transfers) +
           exposed * transfers / rows;
}
