/* Times the tile arithmetic in each SIMD form: the bf16 matmul beside a scalar transcription of its rules, then the
 * other jobs. Each figure is the least CPU time of several runs, on one thread. */
#include <stdio.h>
#include <time.h>

#include "base/numbers.h"
#include "support/tile_inputs.h"
#include "support/tile_jobs.h"
#include "support/tile_reference.h"

enum { RUNS = 100, SCALAR_RUNS = 15, ROUNDS = 24, OTHER_TILE = 4096, RESULT = 8192 };

static test_core core;
static tw_tile left, right;

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static bool open_core(tw_simd simd, uint8_t dtype, bool fp32_dest) {
    uint64_t seed = 1;
    tw_tile_regs_destroy(core.regs);
    core.regs = tw_tile_regs_create(simd);
    core.fp32_dest = fp32_dest;
    if (!core.regs) {
        return false;
    }
    random_tile(&left, TILE_NORMAL, &seed);
    random_tile(&right, TILE_NORMAL, &seed);
    core_load(&core, (tw_unpack_job){.dtype = dtype, .src = TW_SRC_A}, &right);
    core_load(&core, (tw_unpack_job){.address = OTHER_TILE, .dtype = dtype, .src = TW_SRC_B}, &left);
    return true;
}

static double time_jobs(const tw_job *jobs, size_t count) {
    double least = 1e9;
    for (int run = 0; run < RUNS; run++) {
        core_run(&core, clear_job());
        core_run(&core, matrix_job(TW_MATRIX_COPY, TW_BFLOAT16, TW_BFLOAT16));
        const double start = microseconds();
        for (size_t i = 0; i < ROUNDS * count; i++) {
            core_run(&core, jobs[i % count]);
        }
        const double each = (microseconds() - start) / ROUNDS;
        least = each < least ? each : least;
    }
    return least;
}

static double time_scalar_matmul(tw_math_mode mode) {
    double least = 1e9;
    tw_tile dest = {0};
    for (int run = 0; run < SCALAR_RUNS; run++) {
        const double start = microseconds();
        reference_matmul(&dest, &left, &right, mode);
        const double each = microseconds() - start;
        least = each < least ? each : least;
    }
    return least;
}

/* Both operands are unpacked for every matmul, as matmul_tiles does; matmul_block keeps one and is a little faster. */
static bool print_matmul(const char *fidelity, tw_math_mode mode) {
    const tw_job jobs[] = {unpack_job((tw_unpack_job){.dtype = TW_BFLOAT16, .src = TW_SRC_A}),
                           unpack_job((tw_unpack_job){.address = OTHER_TILE, .dtype = TW_BFLOAT16, .src = TW_SRC_B}),
                           matrix_job(TW_MATRIX_WORD(TW_MATRIX_MATMUL, 0, mode.phases, 0), TW_BFLOAT16, TW_BFLOAT16)};
    if (!open_core(TW_SIMD_PORTABLE, TW_BFLOAT16, mode.fp32_dest)) {
        return false;
    }
    const double scalar = time_scalar_matmul(mode);
    printf("%-5s %d-bit Dest %9.1f", fidelity, mode.fp32_dest ? 32 : 16, scalar);
    for (tw_simd simd = TW_SIMD_PORTABLE; simd <= tw_simd_best(); simd++) {
        if (!open_core(simd, TW_BFLOAT16, mode.fp32_dest)) {
            return false;
        }
        const double time = time_jobs(jobs, TW_COUNT_OF(jobs));
        printf(" %8.2f (%3.0fx)", time, scalar / time);
    }
    printf("\n");
    return true;
}

static bool print_job(const char *name, tw_job job, uint8_t dtype) {
    printf("%-27s", name);
    for (tw_simd simd = TW_SIMD_PORTABLE; simd <= tw_simd_best(); simd++) {
        if (!open_core(simd, dtype, dtype == TW_FLOAT32)) {
            return false;
        }
        printf(" %15.2f", time_jobs(&job, 1));
    }
    printf("\n");
    return true;
}

static bool print_jobs(uint8_t dtype) {
    const struct {
        const char *name;
        uint32_t word;
    } ops[] = {{"copy", TW_MATRIX_COPY},
               {"transpose", TW_MATRIX_TRANSPOSE},
               {"add", TW_MATRIX_ADD},
               {"subtract a column", TW_MATRIX_WORD(TW_MATRIX_SUBTRACT, TW_AXIS_COLUMN, 4, 0)},
               {"multiply, HiFi4", TW_MATRIX_WORD(TW_MATRIX_MULTIPLY, 0, 4, 0)},
               {"row sum, HiFi4", TW_MATRIX_WORD(TW_MATRIX_SUM, TW_AXIS_ROW, 4, 0)},
               {"column sum, HiFi4", TW_MATRIX_WORD(TW_MATRIX_SUM, TW_AXIS_COLUMN, 4, 0)},
               {"row max", TW_MATRIX_WORD(TW_MATRIX_MAX, TW_AXIS_ROW, 4, 0)}};
    printf("\nOne %s tile, %d-bit Dest, us\n", tw_dtype_name(dtype), dtype == TW_FLOAT32 ? 32 : 16);
    bool ok = print_job("unpack", unpack_job((tw_unpack_job){.dtype = dtype}), dtype) &&
              print_job("pack", pack_job((tw_pack_job){.address = RESULT, .dtype = dtype}), dtype);
    for (size_t i = 0; ok && dtype != TW_BFLOAT8_B && i < TW_COUNT_OF(ops); i++) {
        ok = print_job(ops[i].name, matrix_job(ops[i].word, dtype, dtype), dtype);
    }
    return ok;
}

int main(void) {
    printf("One bf16 tile matmul with its two unpacks, us (and times as fast as scalar)\n%27s", "scalar");
    for (tw_simd simd = TW_SIMD_PORTABLE; simd <= tw_simd_best(); simd++) {
        printf(" %15s", simd_names[simd]);
    }
    printf("\n");
    bool ok = true;
    for (int wide = 0; ok && wide < 2; wide++) {
        ok = print_matmul("LoFi", (tw_math_mode){1, wide}) && print_matmul("HiFi2", (tw_math_mode){2, wide}) &&
             print_matmul("HiFi4", (tw_math_mode){4, wide});
    }
    ok = ok && print_jobs(TW_FLOAT32) && print_jobs(TW_BFLOAT16) && print_jobs(TW_BFLOAT8_B);
    tw_tile_regs_destroy(core.regs);
    return !ok;
}
