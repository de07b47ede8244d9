/* Which tiles of a sharded tensor lie on which core. */
#pragma once

#include "ops/builder.h"

/* In tiles, without the part of a shard that hangs over the tensor's edge. */
typedef struct {
    tw_core core;
    tw_share rows, columns;
} tw_shard;

/* Lists the shards that hold a tile, in row-major order. Returns how many. */
uint32_t tw_list_shards(const tw_operand *tensor, tw_shard shards[TW_MAX_CORES]);

/* A spec of the tensor's type and memory for another shape, which its shards would not fit: so it is interleaved. */
tw_tensor_spec tw_interleaved_like(const tw_operand *tensor);
