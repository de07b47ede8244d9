/* The cycles that a split of attention will take, in closed form. */
#pragma once

#include "ops/attention/split.h"

double tw_estimate_attention(const tw_builder *builder, const tw_attention_work *work, const tw_attention_split *split);
