/* What a core's registers do besides arithmetic: emptiness, banks, refusals, and the record of the first NaN. */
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
#include "tile/diagnostics.h"
#include "tw_abi/vector_ops.h"

#define TWO 0x40000000U
#define THREE 0x40400000U
#define HUGE_NUMBER 0x7F000000U

static test_core core;

static int open_core(void **state) {
    (void)state;
    core = (test_core){.regs = tw_tile_regs_create(tw_simd_best()), .fp32_dest = true};
    return !core.regs || !tw_tile_regs_begin(core.regs, TW_ARITHMETIC_CARD, true);
}

static int close_core(void **state) {
    (void)state;
    tw_tile_regs_destroy(core.regs);
    return 0;
}

/* A tile of `fill`, but for `odd` at (3, 20). */
static void load(tw_unpack_job job, uint32_t fill, uint32_t odd) {
    tw_tile tile;
    for (size_t i = 0; i < 1024; i++) {
        tile.at[i / 32][i % 32] = fill;
    }
    tile.at[3][20] = odd;
    core_load(&core, job, &tile);
}

static void run_at(uint32_t pc, tw_job job) {
    job.pc = pc;
    core_run(&core, job);
}

static tw_job fp32_job(tw_matrix_op op, tw_axis axis) {
    return matrix_job(TW_MATRIX_WORD(op, axis, 4, 0), TW_FLOAT32, TW_FLOAT32);
}

static tw_job vector_job(tw_vector_op op) {
    return (tw_job){.kind = TW_JOB_VECTOR, .vector = {.word = TW_VECTOR_WORD(op, 15, 0)}};
}

static uint32_t corner(uint32_t dest) { return tw_tile_regs_read_dest(core.regs, dest)->at[0][0]; }
static const tw_nonfinite *first(tw_nonfinite_kind kind) { return tw_tile_regs_first_nonfinite(core.regs, kind); }

static void test_a_clear_empties_its_tiles_only(void **state) {
    (void)state;
    for (uint32_t i = 0; i < TW_DEST_TILES; i++) {
        tw_tile_regs_dest(core.regs, i)->at[0][0] = TW_ONE;
    }
    core_run(&core, (tw_job){.kind = TW_JOB_CLEAR, .clear = {4, 8}});
    for (uint32_t i = 0; i < TW_DEST_TILES; i++) {
        assert_int_equal(corner(i), i >= 4 && i < 12 ? 0 : TW_ONE);
        assert_int_equal(tw_tile_regs_dest(core.regs, i)->at[0][0], corner(i));
    }
}

static void test_a_launch_sees_nothing_of_the_one_before(void **state) {
    (void)state;
    load((tw_unpack_job){0}, TWO, TW_NAN);
    tw_tile_regs_dest(core.regs, 1)->at[0][0] = TW_ONE;
    tw_tile_regs_vector_registers(core.regs)->at[0][0] = TW_ONE;
    assert_true(tw_tile_regs_begin(core.regs, TW_ARITHMETIC_CARD, true));
    core_run(&core, fp32_job(TW_MATRIX_COPY, TW_AXIS_NONE));
    assert_int_equal(corner(0) | corner(1) | tw_tile_regs_vector_registers(core.regs)->at[0][0], 0);
    assert_false(first(TW_NOT_A_NUMBER)->found);
}

static void test_each_bank_keeps_its_own_operand(void **state) {
    (void)state;
    load((tw_unpack_job){.src = TW_SRC_A, .bank = 0}, TW_ONE, TW_ONE);
    load((tw_unpack_job){.src = TW_SRC_A, .bank = 1}, TWO, TWO);
    load((tw_unpack_job){.src = TW_SRC_B, .bank = 0}, TW_ONE, TW_ONE);
    load((tw_unpack_job){.src = TW_SRC_B, .bank = 1}, THREE, THREE);
    const uint32_t products[4] = {0x42000000, 0x42800000, 0x42C00000, 0x43400000}; /* 32 times 1, 2, 3 and 6 */
    for (uint8_t i = 0; i < 4; i++) {
        tw_job job = fp32_job(TW_MATRIX_MATMUL, TW_AXIS_NONE);
        job.matrix.dest = i;
        job.matrix.bank[TW_SRC_A] = i % 2;
        job.matrix.bank[TW_SRC_B] = i / 2;
        core_run(&core, job);
        assert_int_equal(corner(i), products[i]);
    }
}

static void test_a_max_with_another_scaler_is_refused_once_it_has_run(void **state) {
    (void)state;
    load((tw_unpack_job){.src = TW_SRC_B}, TWO, TWO);
    run_at(12, fp32_job(TW_MATRIX_MAX, TW_AXIS_ROW));
    run_at(16, fp32_job(TW_MATRIX_MAX, TW_AXIS_ROW));
    const tw_late_refusal refusal = tw_tile_regs_take_refusal(core.regs);
    assert_non_null(strstr(refusal.what, "scaler"));
    assert_int_equal(refusal.pc, 12);
    assert_null(tw_tile_regs_take_refusal(core.regs).what);
}

static void test_what_is_not_modelled_is_named(void **state) {
    (void)state;
    const struct {
        tw_job job;
        bool fp32_dest;
        const char *name; /* NULL if it is modelled */
    } cases[] = {
        {unpack_job((tw_unpack_job){.dtype = TW_INT32}), true, NULL},
        {unpack_job((tw_unpack_job){.dtype = TW_INT32}), false, NULL},
        {unpack_job((tw_unpack_job){.dtype = TW_TF32}), false, "tf32"},
        {unpack_job((tw_unpack_job){.dtype = 1}), true, "fp16"},
        {unpack_job((tw_unpack_job){.dtype = TW_BFLOAT8_B, .row_bytes = 34}), false, "tilize"},
        {unpack_job((tw_unpack_job){.dtype = TW_UINT16}), false, NULL},
        {unpack_job((tw_unpack_job){.dtype = TW_UINT8}), false, "uint8"},
        {unpack_job((tw_unpack_job){.dtype = TW_FLOAT32, .direct = true}), false, "UnpackToDestFp32"},
        {pack_job((tw_pack_job){.dtype = TW_UINT16}), true, "uint16"},
        {matrix_job(TW_MATRIX_WORD(TW_MATRIX_BROADCAST, TW_AXIS_ROW, 0, 0), 0, TW_BFLOAT16), false, NULL},
        {matrix_job(TW_MATRIX_WORD(TW_MATRIX_BROADCAST, TW_AXIS_ROW, 0, 0), 0, TW_BFLOAT16), true, "unary_bcast"},
        {matrix_job(TW_MATRIX_COPY, TW_INT32, TW_INT32), true, NULL},
        {matrix_job(TW_MATRIX_ADD, TW_FLOAT32, TW_INT32), true, "integer arithmetic"},
        {matrix_job(TW_MATRIX_MATMUL, TW_FLOAT32, TW_FLOAT32), true, "fidelity"},
        {matrix_job(15, TW_FLOAT32, TW_FLOAT32), true, "operation"},
        {fp32_job(TW_MATRIX_MATMUL, TW_AXIS_ROW), true, "broadcast"},
        {fp32_job(TW_MATRIX_SUM, TW_AXIS_NONE), true, "axis"},
        {pack_job((tw_pack_job){.dtype = TW_BFLOAT16, .accumulate = true}), false, NULL},
        {pack_job((tw_pack_job){.dtype = TW_BFLOAT8_B, .accumulate = true}), false, "accumulation"},
        {pack_job((tw_pack_job){.dtype = TW_BFLOAT4_B, .row_bytes = 18}), false, "untilize"},
        {pack_job((tw_pack_job){.relu = TW_SIGN | TW_RELU_UP_TO_THRESHOLD}), true, "negative"},
        {pack_job((tw_pack_job){.dtype = TW_INT32, .relu = TW_RELU_UP_TO_THRESHOLD}), true, "integers"},
    };
    for (size_t i = 0; i < TW_COUNT_OF(cases); i++) {
        tw_job job = cases[i].job;
        job.fp32_dest = cases[i].fp32_dest;
        const char *refusal = tw_job_refusal(&job);
        if (cases[i].name ? !refusal || !strstr(refusal, cases[i].name) : refusal != NULL) {
            fail_msg("case %zu: %s", i, refusal ? refusal : "not refused");
        }
    }
}

static void test_the_first_infinity_and_the_first_nan_have_their_jobs(void **state) {
    (void)state;
    load((tw_unpack_job){.src = TW_SRC_A}, TW_ONE, HUGE_NUMBER);
    load((tw_unpack_job){.src = TW_SRC_B}, THREE, THREE);
    run_at(4, fp32_job(TW_MATRIX_ADD, TW_AXIS_NONE));
    assert_false(first(TW_INFINITE)->found);
    run_at(8, fp32_job(TW_MATRIX_MULTIPLY, TW_AXIS_NONE));
    run_at(12, vector_job(TW_VECTOR_NEGATIVE));
    assert_false(first(TW_NOT_A_NUMBER)->found);
    run_at(16, vector_job(TW_VECTOR_SUB));
    run_at(20, vector_job(TW_VECTOR_SUB));
    assert_int_equal(first(TW_INFINITE)->job.pc, 8);
    assert_int_equal(first(TW_INFINITE)->bits, TW_EXPONENT);
    assert_int_equal(first(TW_NOT_A_NUMBER)->job.pc, 16);
    assert_int_equal(first(TW_NOT_A_NUMBER)->row, 3);
    assert_int_equal(first(TW_NOT_A_NUMBER)->column, 20);
}

static void test_a_nan_from_l1_is_the_unpacks(void **state) {
    (void)state;
    load((tw_unpack_job){0}, TW_ONE, TW_NAN);
    core_run(&core, fp32_job(TW_MATRIX_COPY, TW_AXIS_NONE));
    assert_true(first(TW_NOT_A_NUMBER)->found);
    assert_int_equal(first(TW_NOT_A_NUMBER)->job.kind, TW_JOB_UNPACK);
    assert_int_equal(tw_tile_regs_read_dest(core.regs, 0)->at[3][20], TW_EXPONENT);
    assert_false(first(TW_INFINITE)->found);
}

static void test_a_pack_can_round_to_infinity(void **state) {
    (void)state;
    tw_tile_regs_dest(core.regs, 0)->at[3][20] = TW_EXPONENT - 1;
    run_at(4, pack_job((tw_pack_job){.dtype = TW_FLOAT32}));
    run_at(8, pack_job((tw_pack_job){.dtype = TW_BFLOAT16}));
    assert_int_equal(first(TW_INFINITE)->job.pc, 8);
}

static void test_a_negative_integer_is_no_nan(void **state) {
    (void)state;
    load((tw_unpack_job){.dtype = TW_INT32}, UINT32_MAX, TW_EXPONENT);
    core_run(&core, matrix_job(TW_MATRIX_COPY, TW_INT32, TW_INT32));
    core_run(&core, vector_job(TW_VECTOR_COPY));
    core_run(&core, pack_job((tw_pack_job){.dtype = TW_INT32}));
    assert_int_equal(corner(0), UINT32_MAX);
    assert_false(first(TW_NOT_A_NUMBER)->found || first(TW_INFINITE)->found);
}

static tw_tile ideal_result(tw_simd simd, tw_job job) {
    tw_tile tile;
    uint64_t seed = 1;
    tw_tile_regs_destroy(core.regs);
    core.regs = tw_tile_regs_create(simd);
    assert_true(core.regs && tw_tile_regs_begin(core.regs, TW_ARITHMETIC_IDEAL, false));
    for (uint8_t src = 0; src < 2; src++) {
        random_tile(&tile, TILE_SPARSE, &seed);
        core_load(&core, (tw_unpack_job){.src = src}, &tile);
    }
    core_run(&core, job);
    return *tw_tile_regs_read_dest(core.regs, 0);
}

static void test_ideal_arithmetic_is_the_same_in_every_form(void **state) {
    (void)state;
    const tw_job jobs[] = {fp32_job(TW_MATRIX_MATMUL, TW_AXIS_NONE), fp32_job(TW_MATRIX_MULTIPLY, TW_AXIS_ROW),
                           fp32_job(TW_MATRIX_SUM, TW_AXIS_ROW), fp32_job(TW_MATRIX_SUM, TW_AXIS_SCALAR)};
    for (size_t i = 0; i < TW_COUNT_OF(jobs); i++) {
        const tw_tile expected = ideal_result(TW_SIMD_PORTABLE, jobs[i]);
        for (tw_simd simd = TW_SIMD_AVX2; simd <= tw_simd_best(); simd++) {
            const tw_tile got = ideal_result(simd, jobs[i]);
            assert_memory_equal(&got, &expected, sizeof got);
        }
    }
}

static void test_ideal_arithmetic_still_masks_with_zero(void **state) {
    (void)state;
    assert_true(tw_tile_regs_begin(core.regs, TW_ARITHMETIC_IDEAL, false));
    load((tw_unpack_job){.src = TW_SRC_A}, TW_ONE + 1, TW_NAN);
    load((tw_unpack_job){.src = TW_SRC_B}, TWO, 0);
    core_run(&core, fp32_job(TW_MATRIX_MULTIPLY, TW_AXIS_NONE));
    assert_int_equal(corner(0), TWO + 1);
    assert_int_equal(tw_tile_regs_read_dest(core.regs, 0)->at[3][20], 0);
}

#define ON_A_CORE(test) cmocka_unit_test_setup_teardown(test, open_core, close_core)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_A_CORE(test_a_clear_empties_its_tiles_only),
        ON_A_CORE(test_a_launch_sees_nothing_of_the_one_before),
        ON_A_CORE(test_each_bank_keeps_its_own_operand),
        ON_A_CORE(test_a_max_with_another_scaler_is_refused_once_it_has_run),
        cmocka_unit_test(test_what_is_not_modelled_is_named),
        ON_A_CORE(test_the_first_infinity_and_the_first_nan_have_their_jobs),
        ON_A_CORE(test_a_nan_from_l1_is_the_unpacks),
        ON_A_CORE(test_a_pack_can_round_to_infinity),
        ON_A_CORE(test_a_negative_integer_is_no_nan),
        ON_A_CORE(test_ideal_arithmetic_is_the_same_in_every_form),
        ON_A_CORE(test_ideal_arithmetic_still_masks_with_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
