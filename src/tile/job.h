/* One core's tile registers, and the jobs that change them.
 *
 * The chip decides when things happen and checks every index and address. A job only computes, cannot fail, and
 * touches nothing but its core's registers and L1, so that any thread may run it. */
#pragma once

#include "tile/tile.h"
#include "tilewright/precision.h"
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

typedef struct {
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

typedef struct tw_tile_regs tw_tile_regs;

/* NULL if there is no memory. Dest starts empty. */
tw_tile_regs *tw_tile_regs_create(tw_simd simd);
void tw_tile_regs_destroy(tw_tile_regs *regs);

/* At the start of a launch, with no job waiting: empties every register and chooses what the jobs to come compute and
 * record (see tile/records.h). False if there is no memory. */
bool tw_tile_regs_begin(tw_tile_regs *regs, tw_arithmetic arithmetic, bool notes_nonfinite);

void tw_tile_regs_run(tw_tile_regs *regs, const tw_job *job, uint8_t *l1);

typedef struct {
    tw_job job;
    uint8_t *memory; /* from which its address counts: L1, or a copy of an unpack's tile */
} tw_batch_job;

enum { TW_MOST_BATCH_JOBS = 32 };

/* The same as one by one, but faster. */
void tw_tile_regs_run_batch(tw_tile_regs *regs, const tw_batch_job *jobs, uint32_t count);

/* A Dest tile to read or change. One that was empty holds zeros from then on. */
tw_tile *tw_tile_regs_dest(tw_tile_regs *regs, uint32_t index);
/* The same to read only, which leaves an empty one empty. */
const tw_tile *tw_tile_regs_read_dest(const tw_tile_regs *regs, uint32_t index);

/* Sets bit c of rows[r] if that element of the bank, as unpacked, is not zero to the matrix unit. */
void tw_tile_regs_src_nonzero(const tw_tile_regs *regs, tw_src src, uint32_t bank, uint32_t rows[TW_TILE]);

/* One tile that only the vector unit uses, for what it carries from job to job. It starts as zeros. */
tw_tile *tw_tile_regs_vector_registers(tw_tile_regs *regs);

/* The name of what the job would need and is not modelled (a format, a setting), or NULL. Asked before it is queued. */
const char *tw_job_refusal(const tw_job *job);

/* A refusal that depends on a job's data, and so is known only once the job has run. */
typedef struct {
    const char *what; /* NULL if there is none */
    uint32_t pc;
} tw_late_refusal;

/* The first since the last call. */
tw_late_refusal tw_tile_regs_take_refusal(tw_tile_regs *regs);
