/* The model of the chip. Each op of the library has a header of its own under tilewright/ops/. */
#pragma once

#include "tilewright/device.h"
#include "tilewright/inspect.h"
#include "tilewright/l1_map.h"
#include "tilewright/paths.h"
#include "tilewright/plan.h"
#include "tilewright/profile.h"
#include "tilewright/report.h"
#include "tilewright/tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

TW_API const char *tw_version(void);

#ifdef __cplusplus
}
#endif
