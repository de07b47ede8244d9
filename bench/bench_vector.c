/* CPU time of the vector unit's commonest operations on one tile, in each SIMD form. */
#include <stdio.h>
#include <time.h>

#include "support/vector_tiles.h"

typedef struct {
    const char *name;
    uint32_t word;
    bool fp32;
} workload;

static double cpu_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double nanoseconds_a_tile(tw_tile_regs *regs, const workload *work, tw_simd simd) {
    enum { REPEATS = 9, CALLS = 200, ROUND_OF_FP32 = 0, ROUND_OF_BF16 = 22 };
    uint64_t seed = 1;
    tw_tile tiles[3];
    fill_vector_operands(tiles, work->fp32 ? ROUND_OF_FP32 : ROUND_OF_BF16, &seed);
    for (uint32_t i = 0; i < 3; i++) {
        *tw_tile_regs_dest(regs, i) = tiles[i];
    }
    const uint32_t switches = TW_VECTOR_BLOCK(1, 1) | (work->fp32 ? 0 : TW_VECTOR_NARROW);
    const tw_vector_job job = {TW_VECTOR_WORD(work->word, TW_VECTOR_ALL_FACES, switches), {0x3F800000}, 3, {0, 1, 2}};
    double least = 1e18;
    for (uint32_t repeat = 0; repeat < REPEATS; repeat++) {
        const double start = cpu_nanoseconds();
        for (uint32_t call = 0; call < CALLS; call++) {
            tw_vector_run(regs, &job, work->fp32, simd);
        }
        const double each = (cpu_nanoseconds() - start) / CALLS;
        least = each < least ? each : least;
    }
    return least;
}

int main(void) {
    static const workload workloads[] = {
        {"add fp32", TW_VECTOR_ADD, true},
        {"multiply fp32", TW_VECTOR_MUL, true},
        {"multiply bf16", TW_VECTOR_MUL, false},
        {"multiply-add bf16", TW_VECTOR_MAC, false},
        {"multiply-add fp32", TW_VECTOR_MAC, true},
        {"column broadcast", TW_VECTOR_MUL_COLUMN, true},
        {"row sum", TW_VECTOR_REDUCE_SUM | TW_VECTOR_BY_ROW, true},
        {"exp", TW_VECTOR_EXP, true},
        {"rsqrt", TW_VECTOR_RSQRT, true},
        {"silu", TW_VECTOR_SILU, true},
        {"tanh", TW_VECTOR_TANH, true},
        {"gelu", TW_VECTOR_GELU, true},
    };
    static const char *const forms[] = {"portable", "AVX2", "AVX-512"};
    tw_tile_regs *regs = tw_tile_regs_create(tw_simd_best());
    if (!regs) {
        return 1;
    }
    printf("Vector unit, ns a tile\n");
    for (size_t i = 0; i < TW_COUNT_OF(workloads); i++) {
        printf("  %-18s", workloads[i].name);
        for (tw_simd simd = TW_SIMD_PORTABLE; simd <= tw_simd_best() && simd < TW_COUNT_OF(forms); simd++) {
            printf("  %s %6.0f", forms[simd], nanoseconds_a_tile(regs, &workloads[i], simd));
        }
        printf("\n");
    }
    tw_tile_regs_destroy(regs);
    return 0;
}
