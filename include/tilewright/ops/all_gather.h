/* Gives every core of a rectangle a whole copy of a tensor that is sharded over some of them. Exact, for any type. */
#pragma once

#include "tilewright/ops/destination.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    TW_ALL_GATHER_AUTO,
    TW_ALL_GATHER_TWO_HOP,      /* along the owner's line, then across the lines in turn */
    TW_ALL_GATHER_TWO_HOP_DUAL, /* the same in two chains, one on each NoC */
    TW_ALL_GATHER_DIRECT        /* each owner multicasts to all */
} tw_all_gather_strategy;

/* Input: x, sharded in L1. Output: y [cores, ...], height sharded in L1 with one copy of x on each core. */
typedef struct {
    const tw_tensor_spec *x;
    const tw_core_set *cores; /* a rectangle that includes the owners; NULL for the whole grid */
    tw_all_gather_strategy strategy;
    tw_destination y;
} tw_all_gather_args;

TW_API tw_status tw_op_all_gather(const tw_all_gather_args *args, const tw_target *target, tw_plan **plan,
                                  tw_error *error);

#ifdef __cplusplus
}
#endif
