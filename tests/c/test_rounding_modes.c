/* The caller's rounding mode changes no result, and is as it was after each call. */
#include <fenv.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/numbers.h"
#include "support/card.h"
#include "tilewright/ops/launch.h"
#include "tilewright/ops/layer_norm.h"
#include "tilewright/ops/weights.h"

enum { ROWS = 32, WIDTH = 96, COUNT = ROWS * WIDTH, MOST_RESULTS = 4 * COUNT };

static tw_error error;
static float values[COUNT];

static void expect_the_same_in_every_mode(void (*compute)(float *results)) {
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    float expected[MOST_RESULTS] = {0};
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT; ++i) {
        values[i] = (float)(tw_random(&random) % 2001) / 1000 - 1;
    }
    compute(expected);
    for (size_t i = 0; i < TW_COUNT_OF(modes); ++i) {
        float results[MOST_RESULTS] = {0};
        fesetround(modes[i]);
        compute(results);
        const int left = fegetround();
        fesetround(FE_TONEAREST);
        assert_int_equal(left, modes[i]);
        assert_memory_equal(results, expected, sizeof expected);
    }
}

static void normalise(float *results) {
    const tw_tensor_spec spec = {.rank = 2, .shape = {ROWS, WIDTH}};
    tw_device *device = NULL;
    tw_tensor *x = NULL;
    tw_tensor *outputs[2] = {NULL};
    tw_plan *plan = NULL;
    tw_target target;
    assert_int_equal(tw_device_open(&(tw_options){.threads = 2}, &device, &error), TW_OK);
    assert_int_equal(tw_tensor_create(device, &spec, &x, &error), TW_OK);
    assert_int_equal(tw_tensor_write(x, values, COUNT, &error), TW_OK);
    tw_device_target(device, &target);
    assert_int_equal(tw_op_layer_norm(&(tw_layer_norm_args){.x = &spec}, &target, &plan, &error), TW_OK);
    assert_int_equal(tw_plan_launch(plan, device, (tw_tensor *[8]){x}, outputs, &error), TW_OK);
    assert_int_equal(tw_tensor_read(outputs[0], results, COUNT, &error), TW_OK);
    tw_plan_destroy(plan);
    tw_device_close(device);
}

static const tw_host_linear layer = {.k = ROWS, .n = WIDTH, .weight = values, .bias = values};

static void fold(float *results) { tw_fold_affine(values, values, &layer, results, results + COUNT); }

static void pack(float *results) {
    assert_int_equal(tw_kcat_rows(ROWS) * WIDTH, MOST_RESULTS);
    assert_int_equal(tw_pack_kcat(&layer, results, &error), TW_OK);
}

/* 2^24 + 1 and 2^24 + 3 are ties, of which one rounds down and one up. */
static void add_on_a_processor(float *results) {
    card_run(1, ONLY(NCRISC), CODE({
                 out[0] = FLOAT("fadd.s f0, f1, f2", 0x4B800000, 0x3F800000);
                 out[1] = FLOAT("fadd.s f0, f1, f2", 0x4B800000, 0x40400000);
                 out[2] = FLOAT("fcvt.w.s t0, f1; fmv.w.x f0, t0", 0x40200000, 0); /* 2.5 */
             }));
    ASSERT_OUT(0, 0x4B800000, 0x4B800002, 2);
    card_read(CORE(0), OUTPUT, results, 3 * sizeof *results);
}

static void an_op_is_planned_and_run_alike(void **state) {
    (void)state;
    expect_the_same_in_every_mode(normalise);
}

static void weights_are_prepared_alike(void **state) {
    (void)state;
    expect_the_same_in_every_mode(fold);
    expect_the_same_in_every_mode(pack);
}

static void the_vendors_binaries_run_alike(void **state) {
    (void)state;
    expect_the_same_in_every_mode(add_on_a_processor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_op_is_planned_and_run_alike),
        cmocka_unit_test(weights_are_prepared_alike),
        CARD_TEST(the_vendors_binaries_run_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
