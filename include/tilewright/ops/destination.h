/* Every planner has the form
 *
 *     tw_status tw_op_<name>(const tw_<name>_args *args, const tw_target *target, tw_plan **plan, tw_error *error);
 *
 * where `args` holds a spec for each input (NULL if absent), the options, and a destination for each output. */
#pragma once

#include "tilewright/plan.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Where an output goes. All zeros asks for a new tensor, placed as the first input is. */
typedef struct {
    const tw_memory_config *memory; /* for a new tensor */
    const tw_tensor_spec *existing; /* or a tensor that the caller has already, of the output's shape and type */
} tw_destination;

#ifdef __cplusplus
}
#endif
