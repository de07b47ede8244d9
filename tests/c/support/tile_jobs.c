#include "support/tile_jobs.h"

#include "support/tile_reference.h"

const char *const simd_names[3] = {"portable", "AVX2", "AVX-512"};

void core_run(test_core *core, tw_job job) {
    job.fp32_dest = core->fp32_dest;
    tw_tile_regs_run(core->regs, &job, core->l1);
}

/* bf16 is cut, not rounded, so that its denormals and NaNs get there. */
static void write_tile(uint8_t *l1, const tw_unpack_job *job, tw_tile *values) {
    tw_pack_job pack = {.address = job->address, .row_bytes = job->row_bytes, .dtype = job->dtype};
    if (job->dtype == TW_BFLOAT16) {
        for (size_t i = 0; i < 1024; i++) {
            values->at[i / 32][i % 32] >>= 16;
        }
        pack.dtype = TW_UINT16;
    }
    reference_pack(l1, values, &pack, true);
}

void core_load(test_core *core, tw_unpack_job job, tw_tile *values) {
    write_tile(core->l1, &job, values);
    reference_unpack(values, core->l1, &job, core->fp32_dest);
    core_run(core, unpack_job(job));
}
