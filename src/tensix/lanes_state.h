/* What hand-written vector code keeps from call to call, and the SIMD forms that run it. */
#pragma once

#include "tensix/lanes_pool.h"

struct tw_lanes {
    tw_lane_pool pool;
    uint32_t tile, cursor, face_start; /* the last two in vectors from the tile's start */
    const tw_lane_value *unfinished;   /* the result of the multiplier, if it ran last */
};

typedef tw_lanes_result tw_lanes_form(tw_lanes *lanes, const tw_lanes_context *context, const uint32_t args[4]);
tw_lanes_form tw_lanes_portable, tw_lanes_avx2, tw_lanes_avx512;
