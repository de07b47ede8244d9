/* The costs of costs.h in the form that planners estimate with. */
#pragma once

#include "tilewright/spec.h"

tw_rates tw_rates_of(const tw_target *target);
