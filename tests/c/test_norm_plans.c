/* The plan builder and the norms' planner, with no launch. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/numbers.h"
#include "common/argument_layout.h"
#include "layer_norm/layout.h"
#include "ops/grid.h"
#include "tilewright/ops/launch.h"
#include "tilewright/ops/layer_norm.h"

enum { READER, COMPUTE, WRITER, MOST_ROWS = 300, MOST_TILES = TW_NORM_MAX_WIDTH / TW_TILE };

static const tw_target p150 = {.grid_x = 11,
                               .grid_y = 10,
                               .noc_x = {1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13},
                               .noc_y = {2, 3, 4, 5, 6, 7, 8, 9, 10, 11},
                               .dram_banks = 8,
                               .l1_free_bytes = 1461120};
static const uint32_t addresses[] = {0x100, 0x200, 0x300, 0x400, 0x500, 0x600, 0x700, 0x800, 0x900};

static const tw_program *program_of(tw_plan *plan) {
    const tw_program *program = NULL;
    assert_int_equal(tw_plan_program(plan, addresses, &program, NULL), TW_OK);
    return program;
}

static void assert_each_tile_has_one_core(const tw_kernel *kernel, uint32_t rows, uint32_t row_tiles) {
    static uint8_t owners[MOST_ROWS][MOST_TILES];
    memset(owners, 0, sizeof owners);
    for (uint32_t i = 0; i < kernel->core_args_count; ++i) {
        tw_norm_work work;
        memcpy(&work, kernel->core_args[i].args.words, sizeof work);
        assert_in_range(work.first_row + work.rows, work.first_row + 1, rows);
        assert_in_range(work.first_tile + work.tiles, work.first_tile + 1, row_tiles);
        for (uint32_t n = 0; n < work.rows * work.tiles; ++n) {
            ++owners[work.first_row + n / work.tiles][work.first_tile + n % work.tiles];
        }
    }
    for (uint32_t n = 0; n < rows * row_tiles; ++n) {
        assert_int_equal(owners[n / row_tiles][n % row_tiles], 1);
    }
}

static void any_shape_is_covered_within_the_free_l1(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (uint32_t turn = 0; turn < 200; ++turn) {
        const uint32_t height = 1 + (uint32_t)(tw_random(&seed) % (MOST_ROWS * TW_TILE) >> turn % 8);
        const uint32_t width = 1 + (uint32_t)(tw_random(&seed) % TW_NORM_MAX_WIDTH >> turn % 5);
        const tw_tensor_spec x = {.rank = 2, .shape = {height, width}};
        const tw_tensor_spec vector = {.rank = 1, .shape = {width}};
        const tw_layer_norm_args args = {
            .x = &x, .gamma = &vector, .residual = &x, .return_sum = turn % 2, .strategy = turn % 3};
        tw_target target = p150;
        target.l1_free_bytes = 200000 + (uint32_t)(tw_random(&seed) % 1200000);
        tw_plan *plan = NULL;
        assert_int_equal(tw_op_layer_norm(&args, &target, &plan, NULL), TW_OK);
        const tw_program *program = program_of(plan);
        uint32_t bytes = 0;
        for (uint32_t i = 0; i < program->cbs_count; ++i) {
            bytes += program->cbs[i].bytes;
        }
        assert_in_range(bytes, 1, target.l1_free_bytes);
        assert_each_tile_has_one_core(&program->kernels[COMPUTE], tw_divide_up(height, TW_TILE),
                                      tw_divide_up(width, TW_TILE));
        tw_plan_destroy(plan);
    }
}

static void addresses_and_counts_reach_the_kernels(void **state) {
    (void)state;
    const tw_tensor_spec x = {.rank = 2, .shape = {64, 64}};
    const tw_tensor_spec vector = {.rank = 1, .shape = {64}};
    const tw_layer_norm_args args = {.x = &x, .beta = &vector, .residual = &x, .return_sum = true};
    tw_plan *plan = NULL;
    assert_int_equal(tw_op_layer_norm(&args, &p150, &plan, NULL), TW_OK);
    assert_int_equal(tw_plan_input_count(plan), TW_NORM_INPUTS);
    assert_null(tw_plan_input(plan, 1));
    assert_null(tw_plan_output(plan, 2));
    const tw_kernel *kernels = program_of(plan)->kernels;
    assert_memory_equal(kernels[READER].common_args.words, ((uint32_t[]){0x100, 0x400}), 2 * sizeof(uint32_t));
    assert_memory_equal(kernels[WRITER].common_args.words, ((uint32_t[]){0, 0, 0x300, 0x800, 0x900}),
                        5 * sizeof(uint32_t));
    for (uint32_t k = READER; k <= WRITER; ++k) {
        assert_int_equal(kernels[k].source[0], '/');
        assert_int_equal(kernels[k].compile_args.words[TW_ARG_COMMON_COUNT], kernels[k].common_args.count);
        assert_int_equal(kernels[k].compile_args.words[TW_ARG_CORE_COUNT], kernels[k].core_args[0].args.count);
    }
    tw_plan_destroy(plan);
}

static void new_outputs_in_l1_count_against_it(void **state) {
    (void)state;
    const tw_tensor_spec x = {.rank = 2, .shape = {110 * TW_TILE, 64 * TW_TILE}, .memory = {.buffer = TW_L1}};
    tw_target target = p150;
    target.l1_free_bytes = 64 * 4096 + 8192;
    tw_layer_norm_args args = {.x = &x};
    tw_plan *plan = NULL;
    tw_error error;
    assert_int_equal(tw_op_layer_norm(&args, &target, &plan, &error), TW_ERROR_DEVICE_FULL);
    assert_non_null(strstr(error.message, "the limit is the 270336 that are free"));
    assert_null(plan);
    args.y.existing = &x;
    assert_int_equal(tw_op_layer_norm(&args, &target, &plan, &error), TW_OK);
    tw_plan_destroy(plan);
}

static void assert_refused(const tw_layer_norm_args *args, const tw_target *target, const char *message) {
    tw_plan *plan = NULL;
    tw_error error;
    assert_int_equal(tw_op_rms_norm(args, target, &plan, &error), TW_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, message));
}

static void what_only_c_can_get_wrong_is_refused(void **state) {
    (void)state;
    const tw_tensor_spec x = {.rank = 1, .shape = {64}};
    assert_refused(&(tw_layer_norm_args){0}, &p150, "rms_norm: x is required");
    assert_refused(&(tw_layer_norm_args){.x = &x, .beta = &x}, &p150, "beta is for layer_norm only");
    assert_refused(&(tw_layer_norm_args){.x = &x, .strategy = 9}, &p150, "strategy is 9");
    assert_refused(&(tw_layer_norm_args){.x = &x}, &(tw_target){0}, "target has 0 x 0 cores");
    assert_refused(&(tw_layer_norm_args){.x = &(tw_tensor_spec){.rank = 99}}, &p150, "x: ");
}

static void a_launch_refuses_other_tensors_than_planned(void **state) {
    (void)state;
    const tw_tensor_spec planned = {.rank = 1, .shape = {64}};
    tw_device *device = NULL;
    tw_plan *plan = NULL;
    tw_tensor *x = NULL;
    tw_tensor *y = NULL;
    tw_error error;
    assert_int_equal(tw_device_open(&(tw_options){0}, &device, &error), TW_OK);
    assert_int_equal(tw_op_split_kcat(&(tw_split_kcat_args){.x = &planned}, &p150, &plan, &error), TW_OK);
    assert_int_equal(tw_plan_launch(plan, device, &x, &y, &error), TW_ERROR_ARGUMENT);
    assert_int_equal(tw_tensor_create(device, &(tw_tensor_spec){.rank = 1, .shape = {65}}, &x, &error), TW_OK);
    assert_int_equal(tw_plan_launch(plan, device, &x, &y, &error), TW_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "input 0 differs from the plan's"));
    assert_null(y);
    tw_plan_destroy(plan);
    tw_device_close(device);
}

static void a_set_holds_exactly_its_listed_cores(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (uint32_t turn = 0; turn < 50; ++turn) {
        tw_core cores[TW_MAX_CORES];
        uint32_t count = 0;
        for (uint32_t n = 0; n < tw_grid_size(&p150); ++n) {
            cores[count] = tw_nth_core(&p150, n);
            count += tw_random(&seed) % 50 <= turn;
        }
        const tw_core_set set = tw_core_set_of(cores, count);
        assert_int_equal(tw_core_set_size(&set), count);
        for (uint32_t i = 0; i < count; ++i) {
            assert_true(tw_core_set_contains(&set, cores[i]));
        }
        assert_true(count < tw_grid_size(&p150) || set.count == 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_shape_is_covered_within_the_free_l1),
        cmocka_unit_test(addresses_and_counts_reach_the_kernels),
        cmocka_unit_test(new_outputs_in_l1_count_against_it),
        cmocka_unit_test(what_only_c_can_get_wrong_is_refused),
        cmocka_unit_test(a_launch_refuses_other_tensors_than_planned),
        cmocka_unit_test(a_set_holds_exactly_its_listed_cores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
