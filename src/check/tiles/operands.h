/* How taint propagates through arithmetic. A zero can mask another operand, so values are looked at, but only when
 * taint makes them matter: that has to wait for the core's queued work. */
#pragma once

#include "check/tiles/tile_taint.h"

typedef enum {
    TW_FROM_SRC_A = TW_IN_SRC_A,
    TW_FROM_SRC_B = TW_IN_SRC_B,
    TW_FROM_DEST = TW_IN_DEST,
    TW_PRODUCT_OF,
    TW_SUM_OF,
    TW_VALUES_KNOWN
} tw_value_source;

typedef struct tw_tainted_operand {
    tw_tile_taint elements;
    tw_mask nonzero;
    tw_value_source source;
    uint32_t index; /* the bank, or the tile of Dest */
    bool is_transposed, faces_stay;
    tw_axis broadcast;
    struct tw_tainted_operand *parts[2]; /* of a product or a sum */
} tw_tainted_operand;

/* The job that is about to run. */
typedef struct {
    tw_check *check;
    const tw_processor_state *processor;
    const tw_mask *values; /* which elements are not zero, by tw_register_file; NULL if the chip can tell */
} tw_job_context;

void tw_operand_init(tw_tainted_operand *operand, const tw_tile_taint *elements, tw_value_source source,
                     uint32_t index);
void tw_operand_transpose(tw_tainted_operand *operand, bool faces_stay);
void tw_operand_broadcast(tw_tainted_operand *operand, tw_axis axis);
const tw_mask *tw_nonzero(const tw_job_context *context, tw_tainted_operand *operand);

/* Element by element. `result` is neither operand. With `zero_masks`, even undefined bits times zero are zero. */
void tw_multiply(const tw_job_context *context, tw_tainted_operand *a, tw_tainted_operand *b, bool zero_masks,
                 tw_tainted_operand *result);
/* Padding in `a` alone is being accumulated into a logical element, unless `shifts_a`: then it stays padding. */
void tw_add(const tw_job_context *context, tw_tainted_operand *a, tw_tainted_operand *b, bool shifts_a,
            tw_tainted_operand *result);

/* A reduction, which sums or else takes an extreme. */
void tw_reduce(const tw_job_context *context, tw_tainted_operand *terms, tw_axis axis, bool sums,
               tw_tile_taint *result);
/* Turns a reduction's scaler into the weight of each element of its data. */
void tw_spread_scaler(const tw_job_context *context, tw_tainted_operand *scaler, tw_axis axis);
void tw_matmul(const tw_job_context *context, tw_tainted_operand *left, tw_tainted_operand *right,
               tw_tile_taint *result);
