/* What hand-written vector code keeps from call to call, and the SIMD forms that run it. */
#pragma once

#include "front/api/sfpi/values.h"

struct tw_sfpi {
    tw_sfpi_values pool;
    uint32_t tile, cursor, face_start; /* the last two in vectors from the tile's start */
    const tw_sfpi_value *unfinished;   /* the result of the multiplier, if it ran last */
};

typedef tw_sfpi_result tw_sfpi_runner(tw_sfpi *sfpi, const tw_sfpi_context *context, const uint32_t args[4]);
TW_DECLARE_BACKENDS(tw_sfpi_runner, tw_sfpi_run);
