/* Ops along the last two dimensions, in fp32 or bf16.
 * y is placed as the first input is, or interleaved in the same memory if that is sharded. */
#pragma once

#include "tilewright/ops/destination.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Input: x [..., T, W]. Output: y [..., W, T]. */
typedef struct {
    const tw_tensor_spec *x;
    tw_destination y;
} tw_transpose_args;

/* Input: x [..., T, W]. Output: y [..., T, 1] for a dim of -1, or [..., 1, W] for -2. Sums are in fp32. */
typedef struct {
    const tw_tensor_spec *x;
    int32_t dim; /* from the end if it is negative */
    tw_destination y;
} tw_mean_args;

enum { TW_MAX_CONCAT_PARTS = 12 };

/* Inputs: the parts, each [..., W] and all of one type. Output: y [R, W], with all their rows in order. */
typedef struct {
    const tw_tensor_spec *parts[TW_MAX_CONCAT_PARTS]; /* NULL after the last */
    tw_destination y;
} tw_concat_rows_args;

TW_API tw_status tw_op_transpose(const tw_transpose_args *args, const tw_target *target, tw_plan **plan,
                                 tw_error *error);
TW_API tw_status tw_op_mean(const tw_mean_args *args, const tw_target *target, tw_plan **plan, tw_error *error);
TW_API tw_status tw_op_concat_rows(const tw_concat_rows_args *args, const tw_target *target, tw_plan **plan,
                                   tw_error *error);

#ifdef __cplusplus
}
#endif
