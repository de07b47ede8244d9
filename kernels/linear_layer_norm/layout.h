// What the planner of linear_layer_norm and its kernels agree on, beside the layouts of its two parts.
#pragma once

#include "layer_norm/layout.h"
#include "linear/layout.h"

// The parts of linear find their settings first.
typedef struct {
    linear_settings linear;
    tw_norm_settings norm;
} linear_norm_settings;
