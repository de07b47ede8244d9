/* What hand-written vector code keeps from call to call, and the SIMD forms that run it. */
#pragma once

#include "front/api/sfpi/values.h"

struct tw_lanes {
    tw_lane_pool pool;
    uint32_t tile, cursor, face_start; /* the last two in vectors from the tile's start */
    const tw_lane_value *unfinished;   /* the result of the multiplier, if it ran last */
};

typedef tw_lanes_result tw_lanes_runner(tw_lanes *lanes, const tw_lanes_context *context, const uint32_t args[4]);
TW_DECLARE_BACKENDS(tw_lanes_runner, tw_lanes_run);
