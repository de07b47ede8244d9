/* How long a processor takes over a function of <cmath>. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "tw_abi/math_functions.h"

uint32_t tw_math_cycles(tw_math_function function, bool is_double);
