/* A tensor as a matrix: its last dimension gives the columns, and all the others, each padded, give the rows. */
#pragma once

#include "spec/formats.h"

typedef struct {
    uint32_t height, width;           /* of the last two dimensions */
    uint32_t padded_height;           /* rows from one matrix of the batch to the next */
    uint32_t page_height, page_width; /* in elements */
    uint64_t batch;                   /* the product of the other dimensions, capped at 2^32 */
} tw_geometry;

tw_geometry tw_spec_geometry(const tw_tensor_spec *spec);

static inline bool tw_is_sharded(const tw_tensor_spec *spec) { return spec->memory.layout != TW_INTERLEAVED; }
