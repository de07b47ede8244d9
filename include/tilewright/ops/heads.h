/* Splitting and merging attention heads. Both move whole tiles of any type, so both are exact.
 * An output is placed as the input is, or interleaved in the same memory if the input is sharded. */
#pragma once

#include "tilewright/ops/destination.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TW_MAX_HEAD_PARTS = 8, TW_MAX_MORE_PARTS = 5 };

/* Input: qkv [..., S, parts * heads * D]. Outputs: the first `parts` of q, k, v and `more`, each [..., heads, S, D].
 * D is a multiple of 32. */
typedef struct {
    const tw_tensor_spec *qkv;
    uint32_t heads;
    tw_destination q, k, v;
    uint32_t parts; /* 0 for 3 */
    tw_destination more[TW_MAX_MORE_PARTS];
} tw_split_heads_args;

/* Input: x [..., H, S, D]. Output: y [..., S, H * D]. D is a multiple of 32. */
typedef struct {
    const tw_tensor_spec *x;
    tw_destination y;
} tw_merge_heads_args;

TW_API tw_status tw_op_split_heads(const tw_split_heads_args *args, const tw_target *target, tw_plan **plan,
                                   tw_error *error);
TW_API tw_status tw_op_merge_heads(const tw_merge_heads_args *args, const tw_target *target, tw_plan **plan,
                                   tw_error *error);

#ifdef __cplusplus
}
#endif
