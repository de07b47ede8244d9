#pragma once

#include "ops/layer_norm/stage.h"

/* The cycles of a placed stage that has `room` bytes of L1, in closed form. Good for ranking placements. */
double tw_norm_estimate(const tw_rates *rates, const tw_norm_stage *stage, uint32_t room);
