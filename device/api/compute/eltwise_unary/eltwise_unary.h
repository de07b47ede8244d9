#pragma once

#include "tw_device/compute/unary_startup.h"
#include "tw_device/vector/tile_ops.h"
