/* y = softmax(q k^T * scale + mask) v, in fp32, bf16 or bfp8_b.
 * y is placed as the first input is, or interleaved in the same memory if that is sharded. */
#pragma once

#include "tilewright/ops/destination.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Inputs: q [B, H, S, D], k [B, G, T, D], v [B, G, T, E], mask. Output: y [B, H, S, E]. B and H may be left out.
 * G divides H, and head i of q attends to head i / (H / G).
 * The mask is absent or broadcasts to [B, H, S, T], along any dimension but T. */
typedef struct {
    const tw_tensor_spec *q, *k, *v, *mask;
    bool has_scale; /* otherwise it is 1 / sqrt(D) */
    float scale;
    tw_destination y;
    bool causal;          /* query i sees no key after key i */
    tw_fidelity fidelity; /* below HiFi4 it also brings a 16-bit Dest and the approximate exponential */
} tw_attention_args;

/* split_heads, attention and merge_heads in one launch, which moves no head.
 * Inputs: qkv [B, S, 3 * heads * D], mask. Output: y [B, S, heads * D]. B may be left out. D is a multiple of 32. */
typedef struct {
    const tw_tensor_spec *qkv, *mask;
    uint32_t heads;
    bool has_scale;
    float scale;
    tw_destination y;
    bool causal;
    tw_fidelity fidelity;
} tw_self_attention_args;

TW_API tw_status tw_op_attention(const tw_attention_args *args, const tw_target *target, tw_plan **plan,
                                 tw_error *error);
TW_API tw_status tw_op_self_attention(const tw_self_attention_args *args, const tw_target *target, tw_plan **plan,
                                      tw_error *error);

#ifdef __cplusplus
}
#endif
