/* How marks go through arithmetic. A zero can mask another operand, so values are looked at, but only when a mark makes
 * them matter: that has to wait for the core's queued work. */
#pragma once

#include "check/marks.h"

typedef enum { TW_IN_SRC_A, TW_IN_SRC_B, TW_IN_DEST, TW_PRODUCT_OF, TW_SUM_OF, TW_VALUES_KNOWN } tw_whereabouts;

typedef struct tw_operand {
    tw_marks marks;
    tw_mask nonzero;
    tw_whereabouts whereabouts;
    uint32_t index; /* the bank, or the tile of Dest */
    bool is_transposed, faces_stay;
    tw_axis broadcast;
    struct tw_operand *parts[2]; /* of a product or a sum */
} tw_operand;

/* The job that is about to run. */
typedef struct {
    tw_check *check;
    const tw_processor_state *processor;
} tw_step;

void tw_operand_init(tw_operand *operand, const tw_marks *marks, tw_whereabouts whereabouts, uint32_t index);
void tw_operand_transpose(tw_operand *operand, bool faces_stay);
void tw_operand_broadcast(tw_operand *operand, tw_axis axis);
const tw_mask *tw_nonzero(const tw_step *step, tw_operand *operand);

/* Element by element. `result` is neither operand. With `zero_masks`, even undefined bits times zero are zero. */
void tw_multiply(const tw_step *step, tw_operand *a, tw_operand *b, bool zero_masks, tw_operand *result);
/* Padding in `a` alone is being accumulated into a logical element, unless `shifts_a`: then it stays padding. */
void tw_add(const tw_step *step, tw_operand *a, tw_operand *b, bool shifts_a, tw_operand *result);

/* A reduction, which sums or else takes an extreme. */
void tw_reduce(const tw_step *step, tw_operand *terms, tw_axis axis, bool sums, tw_marks *result);
/* Turns a reduction's scaler into the weight of each element of its data. */
void tw_spread_scaler(const tw_step *step, tw_operand *scaler, tw_axis axis);
void tw_matmul(const tw_step *step, tw_operand *left, tw_operand *right, tw_marks *result);
