/* The state of the SFPU's control side. Only this folder looks inside it. */
#pragma once

#include <stdbool.h>

#include "front/hw/tensix/sfpu/ops.h"

typedef struct {
    void *context;
    void (*submit)(void *context, const tw_sfpu_op *ops, uint32_t count);
    /* Runs all that has been submitted. It is needed only when SFPCONFIG takes its value from computed data. */
    const tw_sfpu_registers *(*drain)(void *context);
} tw_sfpu_queue;

/* The sub-units. The first four are in the order of their bytes in a macro's sequence. */
typedef enum { TW_SFPU_SIMPLE, TW_SFPU_MAD, TW_SFPU_ROUND, TW_SFPU_STORE, TW_SFPU_LOAD, TW_SFPU_UNITS } tw_sfpu_unit;

enum { TW_SFPU_BATCH = 54, TW_SFPU_MACROS = 4, TW_SFPU_DELAYS = 8 };

/* The words that SFPCONFIG writes and SFPMOV reads, by the number that those give them. */
enum { TW_SFPU_TEMPLATES = 0, TW_SFPU_SEQUENCES = 4, TW_SFPU_MISC = 8, TW_SFPU_LANE_CONFIG = 15, TW_SFPU_WORDS };

/* An instruction in the pipeline, with the sets of registers that it may read and does write. */
typedef struct {
    tw_sfpu_op op;
    uint32_t reads, writes;
} tw_sfpu_step;

/* What is under way beyond the cycle of its issue. */
typedef struct {
    bool busy;
    bool has_product, has_swap; /* whose second cycle is next */
    uint32_t head;              /* the place in each ring of what has no delay left */
    uint32_t slot;              /* the held registers that the next product takes */
    uint32_t pending;           /* a byte for each sub-unit, with a bit for each delay */
    uint32_t counted;           /* the same bits, for delays that count instructions and not cycles */
    tw_sfpu_step product, swap;
    tw_sfpu_step scheduled[TW_SFPU_DELAYS][TW_SFPU_LOAD];
} tw_sfpu_pipeline;

typedef struct {
    uint32_t op_count;

    uint64_t now;         /* the first cycle in which nothing has run */
    uint64_t accepts_at;  /* until then only SFPNOP is accepted */
    uint64_t result_at;   /* of the last multiply-add that was issued */
    uint32_t late_writes; /* the registers that it writes */

    /* Constants are followed so that configuration seldom needs the datapath. */
    uint32_t lreg0, lreg0_known_bits;
    uint32_t
        known_enabled; /* bit 0: no lane is predicated off. Bit n: the same of the nth entry from the stack's top */
    uint32_t stack_depth;

    uint32_t blocked_columns;
    uint32_t lane_modes[TW_LANE_MODES];
    uint32_t uneven_words;               /* a bit for each word that differs among columns */
    uint32_t first_words[TW_SFPU_WORDS]; /* column 0 of the next, side by side */
    uint32_t words[TW_SFPU_WORDS][TW_SFPU_COLUMNS];

    uint32_t decoded_macros; /* a bit for each row of `macros` that is up to date */
    tw_sfpu_op macros[TW_SFPU_MACROS][TW_SFPU_LOAD];
    tw_sfpu_pipeline pipeline;
    tw_sfpu_queue queue;
    tw_sfpu_op ops[TW_SFPU_BATCH];
} tw_sfpu;

/* Times count from the unit's `now`. */
typedef struct {
    uint32_t is_busy, accepts_in, result_in, late_writes;
    uint32_t lreg0, lreg0_known_bits, known_enabled, stack_depth;
    uint32_t words[TW_SFPU_WORDS];
    tw_sfpu_pipeline pipeline; /* only if it is busy */
} tw_sfpu_snapshot;
