/* The constants are a least-squares fit to the cycles that the model predicts; docs/kernel-speed.md has the method. */
#include "ops/layer_norm/estimate.h"

#include <math.h>

#include "base/numbers.h"

enum {
    /* Cycles of a core. */
    START = 450,
    FIRST_READ = 1150,
    NORMALISE_TILE = 515,
    SUM_TILE = 415,
    SPLIT_TILE = 550,
    STREAM_TILE = 100,
    CONCLUDE_ROW = 780,
    EXCHANGE = 140,
    EXCHANGE_MEMBER = 85,
    /* Bytes a cycle, reads and writes together. */
    DRAM_BANK_RATE = 43,
    L1_BANK_RATE = 55,
    NOC_RATE = 1130
};
static const double exchange_pair = 1.5; /* all pairs of a group share a few links */
static const double exposed = 0.5; /* of one row's transfers: its first reads and last writes hide behind nothing */

static double transfer_cycles(const tw_norm_stage *stage, const tw_operand *tensor) {
    if (!tensor->present || tw_norm_is_local(stage, tensor)) {
        return 0;
    }
    const tw_paging *paging = &tensor->paging;
    const uint32_t bank_rate = tensor->spec.memory.buffer == TW_DRAM ? DRAM_BANK_RATE : L1_BANK_RATE;
    return (double)paging->page_rows * paging->page_columns * paging->page_bytes /
           tw_min(NOC_RATE, bank_rate * paging->banks);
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
