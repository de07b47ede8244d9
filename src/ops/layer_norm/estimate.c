#include "ops/layer_norm/estimate.h"

double tw_norm_estimate(const tw_norm_stage *stage, const tw_target *target, uint32_t room) {
    (void)target;
    const tw_norm_place *busiest = &stage->places[0];
    const bool normalises = stage->kind != TW_NORM_NONE;
    const double tile = tw_norm_resident_bytes(stage) > room ? 1300 : 900;
    const double exchange = normalises && stage->members > 1 ? 900 + 90.0 * stage->members : 0;
    return busiest->rows.count * (busiest->tiles.count * tile + 500 + exchange) + (stage->on_shards ? 0 : 1500);
}
