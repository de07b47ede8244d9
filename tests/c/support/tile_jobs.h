/* Short ways to write the jobs of tile/job.h, and one core to run them on. */
#pragma once

#include "tile/job.h"

enum { TEST_L1_BYTES = 1 << 16 };

typedef struct {
    tw_tile_regs *regs;
    bool fp32_dest;
    alignas(64) uint8_t l1[TEST_L1_BYTES];
} test_core;

extern const char *const simd_names[3];

static inline tw_job unpack_job(tw_unpack_job job) { return (tw_job){.kind = TW_JOB_UNPACK, .unpack = job}; }
static inline tw_job pack_job(tw_pack_job job) { return (tw_job){.kind = TW_JOB_PACK, .pack = job}; }
static inline tw_job clear_job(void) { return (tw_job){.kind = TW_JOB_CLEAR, .clear = {0, TW_DEST_TILES}}; }

/* On bank 0 of both registers and Dest tile 0. */
static inline tw_job matrix_job(uint32_t word, uint8_t dtype_a, uint8_t dtype_b) {
    return (tw_job){.kind = TW_JOB_MATRIX, .matrix = {.word = word, .dtype = {dtype_a, dtype_b}}};
}

void core_run(test_core *core, tw_job job);

/* Writes `values` to L1 as a tile of job.dtype, unpacks it, and leaves in `values` what the register should hold. */
void core_load(test_core *core, tw_unpack_job job, tw_tile *values);
