/* One operation on a core's tile registers, as data. tile/job.h runs it, and listeners read it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "tilewright/spec.h"
#include "tw_abi/matrix_ops.h"

enum { TW_DEST_TILES = 16, TW_SRC_BANKS = 2 };

typedef enum { TW_SRC_A, TW_SRC_B } tw_src;

typedef struct {
    uint32_t address;
    uint32_t row_bytes; /* 0 for a tile of four faces; for tilize, the distance between rows of 32 elements */
    uint8_t dtype;      /* tw_dtype that the unpacker is set up for */
    uint8_t src, bank;  /* tw_src, and which of its two banks */
    bool direct;        /* on its way to Dest with all 32 bits */
    bool narrow;        /* cut to bf16, however wide Dest is */
    uint8_t first_row;  /* the tile's row that the register gets as its row 0, to broadcast */
} tw_unpack_job;

typedef struct {
    uint32_t word; /* TW_MATRIX_WORD: what the init said, with the call's own switches */
    uint8_t dest;  /* counted from the start of all Dest */
    uint8_t bank[2];
    uint8_t dtype[2]; /* what SrcA and SrcB are set up for, which decides the bits that they keep */
} tw_matrix_job;

typedef struct {
    uint32_t word; /* TW_VECTOR_WORD */
    uint32_t parameters[3];
    uint8_t result, operands[3];
} tw_vector_job;

/* The modes of TW_PACK_RELU. Its threshold is a bf16. */
typedef enum { TW_RELU_OFF, TW_RELU_PLAIN, TW_RELU_ABOVE_THRESHOLD, TW_RELU_UP_TO_THRESHOLD } tw_relu_mode;
#define TW_RELU_MODE_OF(setting) ((setting)&15U)

typedef struct {
    uint32_t address;
    uint32_t row_bytes; /* as for unpack */
    uint32_t relu;      /* TW_PACK_RELU */
    uint8_t dest, dtype;
    uint8_t mask; /* tw_axis */
    bool accumulate, precise;
} tw_pack_job;

typedef struct {
    uint8_t first, count;
} tw_clear_job;

typedef enum { TW_JOB_UNPACK, TW_JOB_MATRIX, TW_JOB_VECTOR, TW_JOB_PACK, TW_JOB_CLEAR } tw_job_kind;

typedef struct tw_job {
    uint8_t kind; /* tw_job_kind */
    bool fp32_dest;
    uint8_t processor; /* the tw_processor_kind that made the call */
    uint32_t pc;       /* of the call */
    union {
        tw_unpack_job unpack;
        tw_matrix_job matrix;
        tw_vector_job vector;
        tw_pack_job pack;
        tw_clear_job clear;
    };
} tw_job;

typedef struct {
    uint32_t row, column;
} tw_lane_place;

/* Where an SFPU lane of one of a tile's 32 vectors lies in the tile. */
static inline tw_lane_place tw_lane_place_of(uint32_t vector, uint32_t lane) {
    return (tw_lane_place){vector / 16 * 16 + vector % 8 / 2 * 4 + lane / 8,
                           vector / 8 % 2 * 16 + lane % 8 * 2 + vector % 2};
}
