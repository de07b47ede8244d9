// The calls that every compute kernel needs. Each thread sees only its own low-level calls.
#pragma once

#include "api/compute/cb_api.h"
#include "api/compute/common_globals.h"
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/pack.h"
#include "api/compute/reconfig_data_format.h"
#include "api/compute/reg_api.h"

#ifdef TRISC_UNPACK
#include "tw_device/compute/llk_unpack.h"
#endif
#ifdef TRISC_MATH
#include "tw_device/compute/llk_math.h"
#endif
#ifdef TRISC_PACK
#include "tw_device/compute/llk_pack.h"
#endif
