/* CPU time of an SFPU instruction, from its issue to its result, in each SIMD back end. */
#include <stdio.h>
#include <time.h>

#include "base/numbers.h"
#include "support/sfpu_rig.h"

enum { VECTORS = 64, MOST_WORDS = 16 };

typedef struct {
    const char *name;
    uint32_t set_up[MOST_WORDS], body[MOST_WORDS]; /* each ends at a zero */
} workload;

#define LOAD SFP_VD(LOAD, 0, 0, 0)
#define STORE(lreg) SFP_VD(STORE, lreg, 0, 256)
#define CONSTANT(lreg, bits) SFP_VD(LOADI, lreg, 10, (bits)&0xFFFF), SFP_VD(LOADI, lreg, 8, (bits) >> 16)
#define HORNER(bits) CONSTANT(2, bits), SFP_3(MAD, 1, 0, 2, 1, 0)

static const workload workloads[] = {
    {"load and store", {0}, {LOAD, STORE(0)}},
    {"fields and flags",
     {SFP_PREDICATE},
     {LOAD, SFP(EXEXP, 0, 0, 1, 2), SFP(EXMAN, 0, 0, 2, 0), SFP(SHFT, 0, 1, 2, 0), SFP_PREDICATE, SFP(CAST, 0, 2, 2, 0),
      SFP(SWAP, 0, 2, 0, 1), SFP(STOCHRND, 0, 0, 0, 1), STORE(0)}},
    {"polynomial",
     {0},
     {LOAD, CONSTANT(1, 0x3C091EC1), HORNER(0x3D2AADADU), HORNER(0x3E2AAA28U), HORNER(0x3EFFFFFBU), STORE(1)}},
    {"cancelling sums",
     {0},
     {LOAD, SFP(ARECIP, 0, 0, 1, 0), SFP_3(MAD, 0, 1, 10, 2, 1), SFP_3(MAD, 2, 1, 1, 1, 0), SFP_3(MAD, 0, 1, 10, 2, 1),
      SFP_3(MAD, 2, 1, 1, 1, 0), STORE(1)}},
    {"macro of four",
     {SFP_3(MAD, 13, 0, 14, 12, 0), SFP(STOCHRND, 0, 0, 13, 1), SFP(MOV, 0, 0, 14, 0), CONSTANT(0, 0x6315845E),
      SFP_16(CONFIG, 0, 4, 0)},
     {SFP_VD(LOADMACRO, 0, 0, 0), SFP_VD(LOADMACRO, 1, 0, 128), SFP_VD(LOADMACRO, 2, 0, 256),
      SFP_VD(LOADMACRO, 3, 0, 384)}},
};

static double cpu_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static uint32_t length_of(const uint32_t *words) {
    uint32_t length = 0;
    while (words[length]) {
        length++;
    }
    return length;
}

/* Negative if the program is refused. */
static double nanoseconds_an_instruction(const workload *work, tw_simd simd) {
    static sfpu_rig rig;
    uint32_t program[VECTORS * MOST_WORDS];
    const uint32_t length = length_of(work->body);
    for (uint32_t i = 0; i < VECTORS * length; i++) {
        const uint32_t word = work->body[i % length];
        program[i] = word + (tw_sfpu_addresses_dest(word >> 24) ? i / length * 2 : 0);
    }
    double least = 1e18;
    for (uint32_t repeat = 0; repeat < 300; repeat++) {
        rig_reset(&rig, simd);
        for (uint32_t i = 0, seed = repeat; i < TW_DEST_WORD_ROWS * TW_ROW_DATUMS; i++) {
            seed = seed * 1664525 + 1013904223;
            rig.dest.words[i / TW_ROW_DATUMS][i % TW_ROW_DATUMS] = bits_of((float)seed * 0x1p-32F - 0.5F);
        }
        rig_run(&rig, work->set_up, length_of(work->set_up));
        const double start = cpu_nanoseconds();
        if (rig_run(&rig, program, VECTORS * length) != TW_OK) {
            return -1;
        }
        const double each = (cpu_nanoseconds() - start) / (VECTORS * length);
        least = each < least ? each : least;
    }
    return least;
}

int main(void) {
    static const char *const backends[] = {"portable", "AVX2", "AVX-512"};
    printf("SFPU, ns an issued instruction\n");
    for (size_t i = 0; i < TW_COUNT_OF(workloads); i++) {
        printf("  %-18s", workloads[i].name);
        for (tw_simd simd = TW_SIMD_PORTABLE; simd <= tw_simd_best() && simd < TW_COUNT_OF(backends); simd++) {
            printf("  %s %6.1f", backends[simd], nanoseconds_an_instruction(&workloads[i], simd));
        }
        printf("\n");
    }
    return 0;
}
