#include "support/vector_tiles.h"

#include <string.h>

static uint32_t operand(uint32_t round, uint32_t index, uint64_t *seed) {
    static const uint32_t specials[] = {0,          1,          0x7FFFFF,   0x800000,   0xFFFFFF,
                                        0x3F000000, 0x3F7FFFFF, 0x3F800000, 0x4F000000, 0x7F7FFFFF,
                                        0x7F800000, 0x7F800001, 0x7FC00000, 0x7FFFFFFF};
    static const uint32_t kept_bits[] = {0x807FFFFF, 0x807F0000, 0x807FF000};
    /* The least exponent of each operand, and how many follow: products near underflow, then near overflow. */
    static const uint32_t exponents[][4] = {{120, 120, 120, 14}, {100, 100, 100, 54}, {60, 60, 0, 8},
                                            {186, 186, 247, 8},  {0, 0, 0, 256},      {0, 0, 0, 4},
                                            {0, 122, 0, 8}};
    const uint64_t random = tw_random(seed);
    const uint32_t *range = exponents[round / 3 % TW_COUNT_OF(exponents)];
    if (round % 2 && random >> 59 == 0) {
        return specials[(random >> 32) % TW_COUNT_OF(specials)] | ((uint32_t)random & 0x80000000U);
    }
    const uint32_t all_ones = round % 5 == 4 && random >> 58 & 1 ? 0x7FFFF8 : 0;
    return (((uint32_t)random | all_ones) & kept_bits[round % 3]) | (range[index] + (uint32_t)(random >> 32) % range[3])
                                                                        << 23;
}

void fill_vector_operands(tw_tile tiles[3], uint32_t round, uint64_t *seed) {
    for (uint32_t i = 0; i < 3 * 1024; i++) {
        tiles[i / 1024].at[i / 32 % 32][i % 32] = operand(round, i / 1024, seed);
    }
}

static tw_tile run_in_form(const tw_vector_job *job, const tw_tile tiles[3], bool fp32_dest, tw_simd simd) {
    tw_tile_regs *regs = tw_tile_regs_create(simd);
    assert_non_null(regs);
    for (uint32_t i = 0; i < 3; i++) {
        *tw_tile_regs_dest(regs, i) = tiles[i];
    }
    tw_vector_run(regs, job, fp32_dest, simd);
    const tw_tile result = *tw_tile_regs_dest(regs, 0);
    tw_tile_regs_destroy(regs);
    return result;
}

tw_tile run_in_every_form(uint32_t word, const uint32_t *parameters, const tw_tile tiles[3], bool fp32_dest) {
    tw_vector_job job = {.word = word, .operands = {0, 1, 2}};
    if (parameters) {
        memcpy(job.parameters, parameters, sizeof job.parameters);
    }
    const tw_tile portable = run_in_form(&job, tiles, fp32_dest, TW_SIMD_PORTABLE);
    for (tw_simd simd = TW_SIMD_AVX2; simd <= tw_simd_best(); simd++) {
        const tw_tile got = run_in_form(&job, tiles, fp32_dest, simd);
        for (uint32_t i = 0; i < 1024; i++) {
            if (got.at[i / 32][i % 32] != portable.at[i / 32][i % 32]) {
                fail_msg("%s of %08x and %08x is %08x in form %d and %08x in the portable one",
                         tw_vector_describe(word).name, tiles[0].at[i / 32][i % 32], tiles[1].at[i / 32][i % 32],
                         got.at[i / 32][i % 32], simd, portable.at[i / 32][i % 32]);
            }
        }
    }
    return portable;
}
