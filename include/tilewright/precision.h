/* Where a launch loses precision, by source line and cause. docs/precision.md explains the figures. */
#pragma once

#include "tilewright/run.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    TW_ARITHMETIC_CARD,   /* the card's bits */
    TW_ARITHMETIC_IDEAL,  /* uncut operands and IEEE fp32; only the formats of CBs still round */
    TW_ARITHMETIC_COMPARE /* the card's bits, with each tile operation also computed ideally from the same inputs */
} tw_arithmetic;

typedef enum {
    TW_CAUSE_OPERAND_CUT, /* fp32 is cut to fit SrcA or SrcB */
    TW_CAUSE_FIDELITY,    /* less than HiFi4 */
    TW_CAUSE_MATRIX_UNIT, /* its sums of 11 bits, which no setting changes */
    TW_CAUSE_NARROW_DEST,
    TW_CAUSE_PACK_FORMAT,
    TW_CAUSE_CONVERSION, /* the kernel asks the vector unit for bf16 */
    /* These two are not measured: the figure is the card's largest error, if that is known. */
    TW_CAUSE_BOUNDED_FUNCTION,
    TW_CAUSE_APPROXIMATE_FUNCTION,
    TW_CAUSE_COUNT
} tw_loss_cause;

/* What one line loses by one cause, over all cores. No string is NULL. */
typedef struct {
    const char *file;
    uint32_t line;
    const char *text;      /* of that line, without its indentation */
    const char *operation; /* such as "matmul" or "exp_tile" */
    tw_loss_cause cause;
    const char *remedy;
    uint64_t tiles; /* how often the operation ran */
    /* The root mean square of the errors over that of the ideal results. For a function, the card's largest error,
     * or 0 if that is not known. */
    double error;
    bool error_is_absolute; /* only for some functions */
    double largest_error;   /* absolute, of one element in one operation; 0 for a function */
} tw_loss;

/* Losses, the largest `error` first. */
typedef struct tw_precision tw_precision;

/* NULL unless the launch ran with TW_ARITHMETIC_COMPARE. It lives as long as the run. */
TW_API const tw_precision *tw_run_precision(const tw_run *run);

TW_API size_t tw_precision_count(const tw_precision *precision);
/* NULL past the last. */
TW_API const tw_loss *tw_precision_at(const tw_precision *precision, size_t index);
/* The first `limit` losses, and every function after them. For tw_text_free; NULL if there is no memory. */
TW_API char *tw_precision_text(const tw_precision *precision, size_t limit);

TW_API const char *tw_loss_cause_name(tw_loss_cause cause);

#ifdef __cplusplus
}
#endif
