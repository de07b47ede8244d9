#include "ops/layer_norm/strategy.h"

#include <math.h>

#include "base/numbers.h"
#include "ops/layer_norm/estimate.h"
#include "ops/operands.h"

static void place_in_groups(const tw_target *target, tw_norm_stage *stage, uint32_t members) {
    const tw_paging *tiles = &stage->x->paging;
    const uint32_t turns = tw_divide_up(tiles->page_rows, tw_grid_size(target) / members);
    const uint32_t groups = tw_divide_up(tiles->page_rows, turns);
    stage->on_shards = false;
    stage->members = members;
    stage->places_count = groups * members;
    for (uint32_t i = 0; i < stage->places_count; ++i) {
        stage->places[i] = (tw_norm_place){tw_nth_core(target, i), tw_share_of(tiles->page_rows, groups, i / members),
                                           tw_share_of(tiles->page_columns, members, i % members)};
    }
}

static tw_share shard_share(uint32_t total, uint32_t each, uint32_t index) {
    return (tw_share){index * each, tw_min(each, total - index * each)};
}

static void place_on_shards(tw_norm_stage *stage) {
    const tw_paging *tiles = &stage->x->paging;
    tw_core cores[TW_MAX_CORES];
    tw_spec_shard_cores(&stage->x->spec, cores);
    stage->on_shards = true;
    stage->members = tw_divide_up(tiles->page_columns, tiles->shard_page_columns);
    stage->places_count = stage->members * tw_divide_up(tiles->page_rows, tiles->shard_page_rows);
    for (uint32_t i = 0; i < stage->places_count; ++i) {
        stage->places[i] =
            (tw_norm_place){cores[i], shard_share(tiles->page_rows, tiles->shard_page_rows, i / stage->members),
                            shard_share(tiles->page_columns, tiles->shard_page_columns, i % stage->members)};
    }
}

/* 0 members stands for x's own shards. */
static void place(const tw_target *target, tw_norm_stage *stage, uint32_t members) {
    if (members) {
        place_in_groups(target, stage, members);
    } else {
        place_on_shards(stage);
    }
}

static void place_fastest(tw_builder *builder, tw_norm_stage *stage, uint32_t fewest, uint32_t most) {
    const uint32_t room = tw_l1_left(builder);
    uint32_t best = most;
    double least = INFINITY;
    for (uint32_t members = fewest; members <= most; ++members) {
        place(builder->target, stage, members);
        const double cycles =
            tw_norm_least_bytes(stage) <= room ? tw_norm_estimate(&builder->rates, stage, room) : INFINITY;
        if (cycles < least) {
            least = cycles;
            best = members;
        }
    }
    place(builder->target, stage, best);
}

void tw_norm_choose_places(tw_builder *builder, tw_norm_stage *stage, tw_norm_strategy strategy,
                           uint32_t cores_per_row) {
    const bool sharded = tw_is_sharded_in_l1(stage->x);
    const uint32_t most = tw_min(stage->x->paging.page_columns, tw_grid_size(builder->target));
    tw_require(builder, (uint32_t)strategy <= TW_NORM_SHARDED, "strategy is %d and must be a tw_norm_strategy",
               strategy);
    tw_require(builder, sharded || strategy != TW_NORM_SHARDED, "strategy 'sharded' needs x to be sharded in L1");
    tw_require(builder, cores_per_row == 0 || strategy == TW_NORM_COLUMNS, "cores_per_row needs strategy 'columns'");
    if (!tw_require(builder, cores_per_row <= most,
                    "cores_per_row is %u and the limit is %u, the tiles in a row or the cores of the chip",
                    cores_per_row, most)) {
        return;
    }
    switch (strategy) {
    case TW_NORM_AUTO:
        place_fastest(builder, stage, sharded ? 0 : 1, most);
        break;
    case TW_NORM_ROWS:
        place_in_groups(builder->target, stage, 1);
        break;
    case TW_NORM_COLUMNS:
        place_fastest(builder, stage, cores_per_row ? cores_per_row : tw_min(2, most),
                      cores_per_row ? cores_per_row : most);
        break;
    case TW_NORM_SHARDED:
        place_on_shards(stage);
        break;
    }
}
