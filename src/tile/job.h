/* One core's tile registers, and the jobs that change them.
 *
 * The front end decides when things happen and checks every index and address. A job only computes, cannot fail, and
 * touches nothing but its core's registers and L1, so that any thread may run it. */
#pragma once

#include "tile/formats/job.h"
#include "tile/tile.h"
#include "tilewright/precision.h"

typedef struct tw_tile_regs tw_tile_regs;

/* NULL if there is no memory. Dest starts empty. */
tw_tile_regs *tw_tile_regs_create(tw_simd simd);
void tw_tile_regs_destroy(tw_tile_regs *regs);

/* The same in the caller's memory, which is aligned to a cache line. */
size_t tw_tile_regs_bytes(void);
void tw_tile_regs_init(tw_tile_regs *regs, tw_simd simd);
void tw_tile_regs_end(tw_tile_regs *regs);

/* At the start of a launch, with no job waiting: empties every register and chooses what the jobs to come compute and
 * record (see tile/diagnostics.h). False if there is no memory. */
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
/* The same of a Dest tile, where any bit but the sign counts. */
void tw_tile_regs_dest_nonzero(const tw_tile_regs *regs, uint32_t index, uint32_t rows[TW_TILE]);
/* The same for the infinities and NaNs. */
void tw_tile_regs_src_nonfinite(const tw_tile_regs *regs, tw_src src, uint32_t bank, uint32_t rows[TW_TILE]);
void tw_tile_regs_dest_nonfinite(const tw_tile_regs *regs, uint32_t index, uint32_t rows[TW_TILE]);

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
