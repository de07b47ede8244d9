/* What the word of a vector job says about its operands and its accuracy. */
#pragma once

#include "tile/formats/job.h"
#include "tw_abi/vector_ops.h"

/* Which elements of the operands an element of the result depends on. */
typedef enum {
    TW_REACH_ELEMENT,          /* the one at its own place in each operand */
    TW_REACH_REDUCE_ROWS,      /* its row of the tiles in a row of the block; only column 0 is defined afterwards */
    TW_REACH_REDUCE_COLUMNS,   /* its column; only row 0 is defined afterwards */
    TW_REACH_BROADCAST_COLUMN, /* its own in operand 0, and column 0 of operand 1 */
    TW_REACH_BROADCAST_ROW,    /* its own in operand 0, and row 0 of operand 1 */
    TW_REACH_ABOVE             /* its own and those above it in its column */
} tw_vector_reach;

typedef enum {
    TW_ACCURACY_EXACT,      /* the card's bits */
    TW_ACCURACY_BOUNDED,    /* the card is off in the last bits */
    TW_ACCURACY_APPROXIMATE /* the card is far coarser */
} tw_vector_accuracy;

typedef struct {
    const char *name; /* the vendor's; NULL if the word names no operation */
    uint8_t operands; /* how many of the job's `operands` are read */
    tw_vector_reach reach;
    tw_vector_accuracy accuracy;
    bool is_modelled; /* a bounded or approximate function has the card's error here too, and is not accurate */
    float card_error; /* the card's largest error with a 32-bit Dest; 0 if exact or not known */
    bool error_is_absolute;
} tw_vector_facts;

/* The facts of a TW_VECTOR_WORD, its switches taken into account. */
tw_vector_facts tw_vector_describe(uint32_t word);

/* A job reads and writes a block of rows x columns consecutive Dest tiles from `result` on, row by row. It is 1 x 1
 * for all but reductions. */
typedef struct {
    uint32_t rows, columns;
} tw_vector_block;
tw_vector_block tw_vector_block_of(const tw_vector_job *job);
