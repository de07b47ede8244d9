/* Which cores normalise which tiles. */
#pragma once

#include "ops/layer_norm/stage.h"
#include "tilewright/ops/layer_norm.h"

/* Sets the stage's places, members and on_shards. Its tensors are set and sound. */
void tw_norm_choose_places(tw_builder *builder, tw_norm_stage *stage, tw_norm_strategy strategy,
                           uint32_t cores_per_row);
