// Stands for the vendor's headers of vector routines: header.gcc lists them.
#pragma once

#include "api/compute/eltwise_unary/binop_with_scalar.h"
#include "compat/sfpu_calls.h"
#include "compat/vector_tile_calls.h"
#include "tw_device/vector/elementary.h"
#include "tw_device/vector/sfpu_calls.h"
