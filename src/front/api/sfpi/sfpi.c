#include "front/api/sfpi/sfpi.h"

#include <stdlib.h>

#include "front/api/sfpi/state.h"

tw_lanes *tw_lanes_create(void) {
    tw_lanes *lanes = aligned_alloc(alignof(tw_lanes), sizeof(tw_lanes));
    if (lanes) {
        tw_lanes_reset(lanes);
    }
    return lanes;
}

void tw_lanes_destroy(tw_lanes *lanes) { free(lanes); }

void tw_lanes_reset(tw_lanes *lanes) {
    tw_pool_reset(&lanes->pool);
    lanes->tile = lanes->cursor = lanes->face_start = 0;
    lanes->unfinished = NULL;
}

tw_lanes_result tw_lanes_run(tw_lanes *lanes, const tw_lanes_context *context, const uint32_t args[4]) {
    return TW_SELECT_BACKEND(tw_lanes_run, context->simd)(lanes, context, args);
}

void tw_lanes_mark(tw_lanes *lanes, uint32_t handle, tw_lane_marks marks) {
    tw_lane_value *value = tw_pool_find(&lanes->pool, handle);
    if (value) {
        value->marks = marks;
    }
}
