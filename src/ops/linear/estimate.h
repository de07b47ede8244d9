#pragma once

#include "ops/linear/split.h"

/* The cycles of a split matmul, in closed form. Good for ranking splits. */
double tw_matmul_estimate(const tw_matmul *matmul, const tw_matmul_split *split, const tw_target *target);
