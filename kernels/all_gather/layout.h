// What the planner of all_gather tells its kernel.
#pragma once

#include "common/broadcast_layout.h"

// A core's part in one chain. `relayed` tw_patch follow it.
typedef struct {
    tw_turn along, across;
    tw_patch own;  // where its shard goes in the output
    uint32_t shard_step;
    uint32_t relayed;
} all_gather_route;
