/* The factors say how much of each hardware rate the kernels use or reach. They are fitted to the cycles that the model
 * predicts; docs/kernel-speed.md has the method. */
#include "ops/layer_norm/estimate.h"

#include <math.h>

#include "base/numbers.h"

/* In passes of the SFPU over a tile. */
static const double normalise_tile = 2.364, sum_tile = 1.364, split_tile = 2.5, stream_tile = 0.455,
                    conclude_row = 3.295;
/* In start-ups, and in round trips to DRAM and to L1. */
static const double start = 3, first_read = 2.62, exchange_trips = 1.368;
/* In calls, for each member of a group and for each pair, as all pairs share a few links. */
static const double exchange_member = 4, exchange_pair = 0.0525;
/* Of a bank's or a link's rate, for reads and writes together, which partly overlap. */
static const double dram_bank_share = 1.356, l1_bank_share = 0.881, noc_links = 20.5;
static const double exposed = 0.47; /* the part of one row's transfers that no work hides */
static const double crowded = 0.68; /* more time, if all cores go through the banks of DRAM in step */
enum { SHORT_ROW_TILES = 2 };

/* From 0, where the cores start evenly over the banks, to nearly 1, where all start in the same. */
static double crowding(const tw_norm_stage *stage, uint32_t banks) {
    uint32_t starts[TW_MAX_CORES] = {0};
    uint32_t most = 1;
    /* Cores that each ask for a whole short row at once have no later reads to make in step. */
    const uint32_t width = stage->x->paging.page_columns;
    const uint32_t together = stage->members == 1 && width <= SHORT_ROW_TILES ? width : 1;
    for (uint32_t i = 0; i < stage->places_count; ++i) {
        const tw_norm_place *place = &stage->places[i];
        const uint32_t page = place->rows.first * stage->x->paging.page_columns + place->tiles.first;
        for (uint32_t next = page; next < page + together; ++next) {
            most = tw_max(most, ++starts[next % tw_min(banks, TW_MAX_CORES)]);
        }
    }
    return 1 - (double)stage->places_count * together / most / banks;
}

static double transfer_cycles(const tw_rates *rates, const tw_norm_stage *stage, const tw_operand *tensor) {
    if (!tensor->present || tw_norm_is_local(stage, tensor)) {
        return 0;
    }
    const tw_paging *paging = &tensor->paging;
    const double bytes = (double)paging->page_rows * paging->page_columns * paging->page_bytes;
    if (tensor->spec.memory.buffer == TW_DRAM) {
        return bytes / (dram_bank_share * rates->dram_bank_rate * paging->banks) *
               (1 + crowded * crowding(stage, paging->banks));
    }
    return bytes / (fmin(noc_links, l1_bank_share * paging->banks) * rates->link_rate);
}

static double row_cycles(const tw_rates *rates, const tw_norm_stage *stage, bool streams) {
    const double members = stage->members;
    const double sums = stage->residual->present || stage->sum->present ? 1 + streams : 0;
    const double tile = sums * sum_tile + streams * stream_tile + stage->kcat * split_tile;
    const double tiles = stage->places[0].tiles.count;
    if (stage->kind == TW_NORM_NONE) {
        return tiles * tile * rates->vector_tile;
    }
    const double exchange = members > 1 ? exchange_trips * rates->l1_trip +
                                              members * (exchange_member + members * exchange_pair) * rates->call
                                        : 0;
    return (tiles * (tile + normalise_tile) + conclude_row) * rates->vector_tile + exchange;
}

double tw_norm_estimate(const tw_rates *rates, const tw_norm_stage *stage, uint32_t room) {
    const bool streams = tw_norm_resident_bytes(stage) > room && stage->kind != TW_NORM_NONE;
    const double rows = stage->places[0].rows.count; /* the first core is the busiest */
    const double reads =
        (transfer_cycles(rates, stage, stage->x) + transfer_cycles(rates, stage, stage->residual)) * (1 + streams);
    const double transfers =
        reads + transfer_cycles(rates, stage, stage->y) + transfer_cycles(rates, stage, stage->sum);
    return start * rates->compute_start + (reads > 0 ? first_read * rates->dram_trip : 0) +
           hypot(rows * row_cycles(rates, stage, streams), transfers) + exposed * transfers / rows;
}
