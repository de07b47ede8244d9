/* Work on weights that is done once, on the host. Arrays are row-major; a weight is [k, n]. */
#pragma once

#include <stddef.h>

#include "tilewright/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const float *weight;
    const float *bias; /* [n], or NULL for zeros */
    size_t k, n;
} tw_host_linear;

/* Moves a LayerNorm's gamma and beta, each [k] or NULL, into the linear layer that follows it. */
TW_API void tw_fold_affine(const float *gamma, const float *beta, const tw_host_linear *layer, float *weight,
                           float *bias);

/* The rows of the weight that goes with the kcat operand of a tensor k wide. */
TW_API size_t tw_kcat_rows(size_t k);
/* Fills `packed`, [tw_kcat_rows(k), n], with [W_hi; W_lo; W; b_hi; b_lo; 0]. Refuses a value that is not finite. */
TW_API tw_status tw_pack_kcat(const tw_host_linear *layer, float *packed, tw_error *error);

#ifdef __cplusplus
}
#endif
