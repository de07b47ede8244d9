/* The vector unit's operations on whole tiles of Dest. tw_abi/vector_ops.h lists them. */
#pragma once

#include "tile/formats/vector_words.h"
#include "tile/job.h"

/* The name of what the job would need and is not modelled, or NULL. */
const char *tw_vector_refusal(const tw_vector_job *job, bool fp32_dest);

void tw_vector_run(tw_tile_regs *regs, const tw_vector_job *job, bool fp32_dest, tw_simd simd);

/* The same with all of fp32's precision, whatever the width of Dest. If `ideal`, approximate functions are accurate. */
void tw_vector_run_wide(tw_tile_regs *regs, const tw_vector_job *job, bool ideal, tw_simd simd);
