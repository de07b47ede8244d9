/* h = x + gate * residual, and y = (h - mean(h)) / sqrt(var(h) + eps) * gamma + beta over the last dimension.
 * docs/ops/layer-norm.md has the strategies and the limits. */
#pragma once

#include "tilewright/ops/destination.h"
#include "tilewright/ops/prefetch.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TW_NORM_MAX_WIDTH = 8192, TW_NORM_INPUTS = 7 };

typedef enum { TW_NORM_AUTO, TW_NORM_ROWS, TW_NORM_COLUMNS, TW_NORM_SHARDED } tw_norm_strategy;

/* Inputs: x, gamma, beta, residual, gate, prefetch_weight, prefetch_room. Outputs: y, then h with return_sum. */
typedef struct {
    const tw_tensor_spec *x, *gamma, *beta, *residual, *gate; /* all but x may be NULL */
    float eps;                                                /* 1e-5 is usual; 0 is 0 */
    bool residual_transposed;                                 /* its last two dimensions are exchanged */
    bool return_sum;
    bool kcat; /* y is [y_hi | y_hi | y_lo | 1 1 0 ...], for a weight from pack_kcat */
    tw_norm_strategy strategy;
    uint32_t cores_per_row; /* for TW_NORM_COLUMNS; 0 leaves it to the planner */
    /* To fill a tw_prefetch on the side, its weight, room and split; otherwise NULL. */
    const tw_tensor_spec *prefetch_weight, *prefetch_room;
    const tw_weight_split *prefetch_split;
    tw_destination y, h;
} tw_layer_norm_args;

typedef tw_layer_norm_args tw_rms_norm_args;

/* Input: x, in fp32. Output: y, which is x as a kcat operand. */
typedef struct {
    const tw_tensor_spec *x;
    tw_destination y;
} tw_split_kcat_args;

TW_API tw_status tw_op_layer_norm(const tw_layer_norm_args *args, const tw_target *target, tw_plan **plan,
                                  tw_error *error);
/* y = h / sqrt(mean(h^2) + eps) * gamma; beta must be NULL. */
TW_API tw_status tw_op_rms_norm(const tw_rms_norm_args *args, const tw_target *target, tw_plan **plan, tw_error *error);
TW_API tw_status tw_op_split_kcat(const tw_split_kcat_args *args, const tw_target *target, tw_plan **plan,
                                  tw_error *error);

#ifdef __cplusplus
}
#endif
