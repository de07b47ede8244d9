#include "tensix/lanes.h"

#include <stdlib.h>

#include "tensix/lanes_state.h"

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

static tw_lanes_form *form_for(tw_simd simd) {
#ifdef __x86_64__
    if (simd != TW_SIMD_PORTABLE) {
        return simd == TW_SIMD_AVX512 ? tw_lanes_avx512 : tw_lanes_avx2;
    }
#endif
    (void)simd;
    return tw_lanes_portable;
}

tw_lanes_result tw_lanes_run(tw_lanes *lanes, const tw_lanes_context *context, const uint32_t args[4]) {
    return form_for(context->simd)(lanes, context, args);
}

void tw_lanes_mark(tw_lanes *lanes, uint32_t handle, tw_lane_marks marks) {
    tw_lane_value *value = tw_pool_find(&lanes->pool, handle);
    if (value) {
        value->marks = marks;
    }
}
