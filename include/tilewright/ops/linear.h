/* A matmul over the grid, and what fuses with it. docs/ops/linear.md has the method and the limits. */
#pragma once

#include "tilewright/ops/destination.h"
#include "tilewright/ops/prefetch.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { TW_NO_ACTIVATION, TW_GELU, TW_SILU, TW_RELU, TW_GELU_TANH } tw_activation;

/* y = residual + gate * activation(x @ weight + bias). Output: y.
 * Inputs: x, weight, room, bias; and if any of these is given: residual, gate, prefetch_weight, prefetch_room. */
typedef struct {
    const tw_tensor_spec *x;      /* [..., K], fp32, bf16 or bfp8_b */
    const tw_tensor_spec *weight; /* [K, N], fp32, bf16, bfp8_b or bfp4_b */
    const tw_tensor_spec *room;   /* optional: of this weight's tw_prefetch, filled by an earlier launch */
    const tw_weight_split *split; /* of that tw_prefetch; without a room, NULL leaves it to the planner */
    const tw_tensor_spec *bias;   /* optional: [N] or [1, N], fp32 or bf16 */
    tw_fidelity fidelity;         /* by default the lowest that loses no bit of x or the weight */
    tw_activation activation;
    const tw_dtype *dtype; /* fp32, bf16 or bfp8_b; NULL for that of x */
    tw_destination y;
    const tw_tensor_spec *residual; /* optional: [..., N], fp32, bf16 or bfp8_b. An existing y may be this tensor */
    const tw_tensor_spec *gate;     /* optional, with a residual: like bias, or [..., 1, N] with one for each batch */
    const tw_tensor_spec *prefetch_weight, *prefetch_room; /* optional: a tw_prefetch to fill, in another room */
    const tw_weight_split *prefetch_split;
} tw_linear_args;

/* h = residual + gate * (x @ weight + bias), and y = LayerNorm(h).
 * Inputs: x, weight, room, bias, residual, gamma, beta, gate, prefetch_weight, prefetch_room. Outputs: y, h. */
typedef struct {
    const tw_tensor_spec *x, *weight, *room, *bias; /* these, split and fidelity are as for linear */
    const tw_weight_split *split;
    tw_fidelity fidelity;
    const tw_tensor_spec *residual;            /* [..., N], fp32 or bf16 */
    const tw_tensor_spec *gamma, *beta, *gate; /* optional, like the gate of linear */
    float eps;
    const tw_tensor_spec *prefetch_weight, *prefetch_room; /* optional: a tw_prefetch to fill, in another room */
    const tw_weight_split *prefetch_split;
    tw_destination y, h; /* of the type of x, or of the residual if that is bfp8_b or an existing h has it */
} tw_linear_layer_norm_args;

TW_API tw_status tw_op_linear(const tw_linear_args *args, const tw_target *target, tw_plan **plan, tw_error *error);
TW_API tw_status tw_op_linear_layer_norm(const tw_linear_layer_norm_args *args, const tw_target *target, tw_plan **plan,
                                         tw_error *error);

#ifdef __cplusplus
}
#endif
