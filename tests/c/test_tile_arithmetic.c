/* Every SIMD form that this CPU runs gives the bits of the scalar transcription, and so each other's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/numbers.h"
#include "spec/formats.h"
#include "support/tile_inputs.h"
#include "support/tile_jobs.h"
#include "support/tile_reference.h"

#define FOR_EACH_ELEMENT(row, column)         \
    for (size_t row = 0; (row) < 32; (row)++) \
        for (size_t column = 0; (column) < 32; (column)++)

static const uint8_t float_formats[] = {TW_FLOAT32, TW_BFLOAT16, TW_BFLOAT8_B, TW_BFLOAT4_B};

/* One seeded choice of settings and inputs. */
typedef struct {
    test_core core;
    tw_simd simd;
    uint32_t number;
    uint64_t seed;
    tile_kind kind;
    tw_math_mode mode;
    uint8_t dtype[2];
    tw_tile src[2], dest; /* what the registers should hold */
} trial;

static uint32_t pick(trial *t, uint32_t choices) { return (uint32_t)(tw_random(&t->seed) % choices); }

static void run_trials(void (*body)(trial *), uint32_t count) {
    static trial t;
    for (tw_simd simd = TW_SIMD_PORTABLE; simd <= tw_simd_best(); simd++) {
        for (uint32_t number = 0; number < count; number++) {
            t = (trial){.simd = simd, .number = number, .seed = number, .kind = number % TILE_KINDS};
            t.mode = (tw_math_mode){.phases = 1 + number / TILE_KINDS % 4, .fp32_dest = number / TILE_KINDS / 4 % 2};
            t.dtype[TW_SRC_A] = float_formats[pick(&t, 6) % 4];
            t.dtype[TW_SRC_B] = float_formats[pick(&t, 6) % 4];
            t.core.fp32_dest = t.mode.fp32_dest;
            t.core.regs = tw_tile_regs_create(simd);
            assert_non_null(t.core.regs);
            body(&t);
            tw_tile_regs_destroy(t.core.regs);
        }
    }
}

static void draw(trial *t, tw_tile *tile) { random_tile(tile, pick(t, 4) ? t->kind : pick(t, TILE_KINDS), &t->seed); }

static void load(trial *t, tw_src src) {
    draw(t, &t->src[src]);
    core_load(&t->core, (tw_unpack_job){.dtype = t->dtype[src], .src = src}, &t->src[src]);
}

/* Leaves Dest empty in half of the trials. */
static void maybe_fill_dest(trial *t) {
    if (pick(t, 2)) {
        draw(t, &t->dest);
        FOR_EACH_ELEMENT(row, column) { t->dest.at[row][column] &= t->mode.fp32_dest ? TW_FP32_BITS : TW_BF16_BITS; }
        *tw_tile_regs_dest(t->core.regs, 0) = t->dest;
    }
}

static void math(trial *t, tw_matrix_op op, tw_axis axis, uint32_t switches) {
    core_run(&t->core, matrix_job(TW_MATRIX_WORD(op, axis, t->mode.phases, switches), t->dtype[0], t->dtype[1]));
}

static void expect_dest(const trial *t) {
    const tw_tile *got = tw_tile_regs_read_dest(t->core.regs, 0);
    FOR_EACH_ELEMENT(row, column) {
        if (got->at[row][column] != t->dest.at[row][column]) {
            fail_msg("%s, trial %u, element (%zu, %zu): %08x, expected %08x", simd_names[t->simd], t->number, row,
                     column, got->at[row][column], t->dest.at[row][column]);
        }
    }
}

static tw_tile turned(const tw_tile *tile) {
    tw_tile result;
    FOR_EACH_ELEMENT(row, column) { result.at[row][column] = tile->at[column][row]; }
    return result;
}

static uint32_t repeated(const tw_tile *tile, tw_axis axis, size_t row, size_t column) {
    const bool one_row = axis == TW_AXIS_ROW || axis == TW_AXIS_SCALAR;
    const bool one_column = axis == TW_AXIS_COLUMN || axis == TW_AXIS_SCALAR;
    return tile->at[one_row ? 0 : row][one_column ? 0 : column];
}

/* L1 holds any bytes at all, for a block float too. */
static tw_unpack_job unpack_noise(trial *t, tw_src src) {
    static const uint8_t rarer_formats[] = {TW_UINT16, TW_UINT8, TW_TF32, TW_INT32, TW_UINT32};
    t->dtype[src] = pick(t, 3) ? t->dtype[src] : rarer_formats[t->mode.fp32_dest ? pick(t, 5) : 0];
    tw_unpack_job job = {.address = 16 * pick(t, 8), .dtype = t->dtype[src], .src = src};
    job.direct = !tw_is_float(job.dtype) || (job.dtype == TW_FLOAT32 && t->mode.fp32_dest && pick(t, 2));
    job.row_bytes = tw_is_block_float(job.dtype) ? 0 : 128 * pick(t, 4);
    for (size_t i = 0; i < 4; i++) {
        draw(t, (tw_tile *)t->core.l1 + i);
    }
    reference_unpack(&t->src[src], t->core.l1, &job, t->mode.fp32_dest);
    core_run(&t->core, unpack_job(job));
    return job;
}

static void copy_trial(trial *t) {
    static const tw_matrix_op ops[] = {TW_MATRIX_COPY, TW_MATRIX_TILIZE, TW_MATRIX_UNTILIZE, TW_MATRIX_TRANSPOSE};
    const tw_matrix_op op = ops[pick(t, 4)];
    maybe_fill_dest(t);
    const bool adds_zero = !unpack_noise(t, TW_SRC_A).direct && t->mode.fp32_dest;
    math(t, op, TW_AXIS_NONE, 0);
    t->dest = op == TW_MATRIX_TRANSPOSE ? turned(&t->src[TW_SRC_A]) : t->src[TW_SRC_A];
    FOR_EACH_ELEMENT(row, column) {
        const uint32_t x = t->dest.at[row][column];
        t->dest.at[row][column] = adds_zero ? reference_add(0, x, 0, true) : x;
    }
    expect_dest(t);
    math(t, TW_MATRIX_TRANSPOSE_DEST, TW_AXIS_NONE, 0);
    t->dest = turned(&t->dest);
    expect_dest(t);
}

static void broadcast_trial(trial *t) {
    const tw_axis axis = 1 + pick(t, 3);
    const bool direct = unpack_noise(t, TW_SRC_B).direct;
    math(t, TW_MATRIX_BROADCAST, axis, 0);
    FOR_EACH_ELEMENT(row, column) {
        const uint32_t x = repeated(&t->src[TW_SRC_B], axis, row, column);
        const bool is_kept = direct || (axis == TW_AXIS_ROW && x & TW_EXPONENT);
        t->dest.at[row][column] = is_kept ? x : reference_add(0, 0, x, t->mode.fp32_dest);
    }
    expect_dest(t);
}

static uint32_t combined(const trial *t, tw_matrix_op op, uint32_t dest, uint32_t a, uint32_t b) {
    if (op == TW_MATRIX_MULTIPLY) {
        return reference_multiply(dest, a, b, t->mode);
    }
    return reference_add(dest, a, op == TW_MATRIX_SUBTRACT ? b ^ TW_SIGN : b, t->mode.fp32_dest);
}

static void eltwise_trial(trial *t) {
    maybe_fill_dest(t);
    for (int step = 0; step < 3; step++) {
        const tw_matrix_op op = TW_MATRIX_ADD + pick(t, 3);
        const tw_axis axis = pick(t, 2) ? TW_AXIS_NONE : pick(t, 4);
        const bool accumulates = pick(t, 2);
        load(t, TW_SRC_A);
        load(t, TW_SRC_B);
        math(t, op, axis, accumulates ? TW_MATRIX_ACCUMULATE : 0);
        FOR_EACH_ELEMENT(row, column) {
            const uint32_t before = accumulates || op == TW_MATRIX_MULTIPLY ? t->dest.at[row][column] : 0;
            const uint32_t b = repeated(&t->src[TW_SRC_B], axis, row, column);
            t->dest.at[row][column] = combined(t, op, before, t->src[TW_SRC_A].at[row][column], b);
        }
        expect_dest(t);
    }
}

static void reuse_trial(trial *t) {
    const tw_matrix_op op = TW_MATRIX_ADD + pick(t, 3);
    const tw_src moved = pick(t, 2);
    maybe_fill_dest(t);
    load(t, !moved);
    math(t, op, TW_AXIS_NONE, moved == TW_SRC_A ? TW_MATRIX_DEST_TO_A : TW_MATRIX_DEST_TO_B);
    FOR_EACH_ELEMENT(row, column) {
        t->src[moved].at[row][column] = t->dest.at[row][column] & tw_source_bits(t->dtype[moved], t->mode.fp32_dest);
        t->dest.at[row][column] = combined(t, op, 0, t->src[0].at[row][column], t->src[1].at[row][column]);
    }
    expect_dest(t);
}

/* Later steps keep one operand in its bank. */
static void matmul_trial(trial *t) {
    maybe_fill_dest(t);
    load(t, TW_SRC_A);
    load(t, TW_SRC_B);
    for (int step = 0; step < 3; step++) {
        const bool turns = pick(t, 3) == 0;
        const tw_tile right = turns ? turned(&t->src[TW_SRC_A]) : t->src[TW_SRC_A];
        math(t, TW_MATRIX_MATMUL, TW_AXIS_NONE, turns ? TW_MATRIX_TRANSPOSE_A : 0);
        reference_matmul(&t->dest, &t->src[TW_SRC_B], &right, t->mode);
        expect_dest(t);
        load(t, pick(t, 2));
    }
}

static void sum_trial(trial *t) {
    const tw_axis axis = 1 + pick(t, 3);
    const tw_src data = axis == TW_AXIS_ROW ? TW_SRC_B : TW_SRC_A;
    const uint32_t passed_bits =
        tw_source_bits(t->dtype[0], t->mode.fp32_dest) & tw_source_bits(t->dtype[1], t->mode.fp32_dest);
    maybe_fill_dest(t);
    load(t, !data);
    for (int step = 0; step < 3; step++) {
        load(t, data);
        math(t, TW_MATRIX_SUM, axis, 0);
        reference_sum(&t->dest, &t->src[data], &t->src[!data], axis, passed_bits, t->mode);
        expect_dest(t);
    }
}

/* A denormal counts as zero, though its product with a large number would show in an empty Dest. */
static void denormal_sum_trial(trial *t) {
    const tw_src tiny = pick(t, 2);
    for (tw_src src = TW_SRC_A; src <= TW_SRC_B; src++) {
        FOR_EACH_ELEMENT(row, column) { t->src[src].at[row][column] = src == tiny ? 0x007F0000U : 168U << 23; }
        t->dtype[src] = TW_BFLOAT16;
        core_load(&t->core, (tw_unpack_job){.dtype = TW_BFLOAT16, .src = src}, &t->src[src]);
    }
    math(t, TW_MATRIX_SUM, 1 + pick(t, 3), 0);
    expect_dest(t);
}

static void max_trial(trial *t) {
    const tw_axis axis = 1 + pick(t, 3);
    tw_tile data[3];
    FOR_EACH_ELEMENT(row, column) { t->src[TW_SRC_B].at[row][column] = row % 16 ? 0 : TW_ONE; }
    core_load(&t->core, (tw_unpack_job){.dtype = t->dtype[TW_SRC_B], .src = TW_SRC_B}, &t->src[TW_SRC_B]);
    for (uint32_t count = 1; count <= 3; count++) {
        load(t, TW_SRC_A);
        data[count - 1] = t->src[TW_SRC_A];
        math(t, TW_MATRIX_MAX, axis, 0);
        reference_max(&t->dest, data, count, axis, tw_source_bits(t->dtype[TW_SRC_B], t->mode.fp32_dest),
                      t->mode.fp32_dest);
        expect_dest(t);
    }
    assert_null(tw_tile_regs_take_refusal(t->core.regs).what);
}

/* The whole of L1 is compared, so a stray byte shows. */
static void pack_trial(trial *t) {
    static uint8_t expected[TEST_L1_BYTES];
    tw_pack_job job = {.address = 16 * pick(t, 8), .dtype = t->dtype[0], .precise = pick(t, 2)};
    static const uint8_t integers[] = {TW_UINT16, TW_UINT8, TW_INT32};
    job.dtype = pick(t, 6) ? job.dtype : integers[t->mode.fp32_dest ? 1 + pick(t, 2) : 0];
    job.row_bytes = tw_is_block_float(job.dtype) ? 0 : 128 * pick(t, 4);
    job.accumulate = (job.dtype == TW_FLOAT32 || job.dtype == TW_BFLOAT16) && pick(t, 2);
    job.mask = pick(t, 4) ? TW_AXIS_NONE : pick(t, 4);
    job.relu = pick(t, 3) || tw_is_narrow_integer(job.dtype)
                   ? TW_RELU_OFF
                   : pick(t, job.dtype == TW_INT32 ? 2 : 4) | (0x3F00 + pick(t, 256)) << 16;
    for (size_t i = 0; i < 4; i++) {
        draw(t, (tw_tile *)t->core.l1 + i);
    }
    memcpy(expected, t->core.l1, sizeof expected);
    for (int step = 0; step < 3; step++) {
        maybe_fill_dest(t);
        if (tw_is_narrow_integer(job.dtype)) {
            FOR_EACH_ELEMENT(row, column) {
                t->dest.at[row][column] = pick(t, 1024) - (job.dtype == TW_UINT8 ? 256 : 0);
            }
            *tw_tile_regs_dest(t->core.regs, 0) = t->dest;
        }
        core_run(&t->core, pack_job(job));
        reference_pack(expected, &t->dest, &job, t->mode.fp32_dest);
        if (memcmp(t->core.l1, expected, sizeof expected) != 0) {
            fail_msg("%s, trial %u, format %u", simd_names[t->simd], t->number, job.dtype);
        }
    }
}

static void nonzero_trial(trial *t) {
    uint32_t rows[32];
    load(t, TW_SRC_B);
    tw_tile_regs_src_nonzero(t->core.regs, TW_SRC_B, 0, rows);
    FOR_EACH_ELEMENT(row, column) {
        assert_int_equal(rows[row] >> column & 1, (t->src[TW_SRC_B].at[row][column] & TW_EXPONENT) != 0);
    }
}

typedef struct {
    const char *name;
    void (*body)(trial *);
    uint32_t count;
} family;

static void test_family(void **state) {
    const family *tested = *state;
    run_trials(tested->body, tested->count);
}

int main(void) {
    static family families[] = {{"copy", copy_trial, 192},       {"broadcast", broadcast_trial, 128},
                                {"eltwise", eltwise_trial, 512}, {"reuse", reuse_trial, 192},
                                {"matmul", matmul_trial, 288},   {"sum", sum_trial, 384},
                                {"max", max_trial, 192},         {"pack", pack_trial, 512},
                                {"nonzero", nonzero_trial, 8},   {"denormal_sum", denormal_sum_trial, 64}};
    struct CMUnitTest tests[TW_COUNT_OF(families)];
    for (size_t i = 0; i < TW_COUNT_OF(families); i++) {
        tests[i] =
            (struct CMUnitTest){.name = families[i].name, .test_func = test_family, .initial_state = &families[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
