#include "tensix/vector.h"

#include <stddef.h>

tw_vector_facts tw_vector_describe(uint32_t word) {
    if (TW_VECTOR_OP_OF(word) != TW_VECTOR_FILL) {
        return (tw_vector_facts){0};
    }
    return (tw_vector_facts){.name = "fill_tile"};
}

tw_vector_block tw_vector_block_of(const tw_vector_job *job) {
    (void)job;
    return (tw_vector_block){1, 1};
}

const char *tw_vector_refusal(const tw_vector_job *job, bool fp32_dest) {
    (void)fp32_dest;
    return tw_vector_describe(job->word).name ? NULL : "this operation of the vector unit";
}

void tw_vector_run(tw_tensix *tensix, const tw_vector_job *job, bool fp32_dest, tw_simd simd) {
    (void)simd;
    tw_tile *result = tw_tensix_dest(tensix, job->result);
    for (uint32_t row = 0; row < 32; row++) {
        for (uint32_t column = 0; column < 32; column++) {
            if (TW_VECTOR_FACES_OF(job->word) >> (row / 16 * 2 + column / 16) & 1) {
                result->at[row][column] = job->parameters[0] & (fp32_dest ? ~0U : 0xFFFF0000U);
            }
        }
    }
}
