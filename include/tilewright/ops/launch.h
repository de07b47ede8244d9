/* Runs a plan on the model. */
#pragma once

#include "tilewright/plan.h"
#include "tilewright/tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `inputs` and `outputs` are in the order of the op's header, and must be as the plan describes them. An absent input
 * is NULL. An output that is NULL is created, and is the caller's to destroy; after a failure it is NULL again. */
TW_API tw_status tw_plan_launch(tw_plan *plan, tw_device *device, tw_tensor *const *inputs, tw_tensor **outputs,
                                tw_error *error);

#ifdef __cplusplus
}
#endif
