/* A whole op on several threads, and its reports, for the sanitizers to watch. */
/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
/* clang-format on */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "tilewright/ops/launch.h"
#include "tilewright/ops/linear.h"
#include "tilewright/profile.h"

enum { SIDE = 320, COUNT = SIDE * SIDE };

static tw_error error;

/* Multiplies a matrix by itself. The run is the caller's to release. */
static tw_run *square(uint32_t threads, tw_checks checks, float result[COUNT]) {
    const tw_tensor_spec spec = {.rank = 2, .shape = {SIDE, SIDE}, .dtype = TW_BFLOAT16};
    const tw_linear_args args = {.x = &spec, .weight = &spec, .activation = TW_GELU};
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT; ++i) {
        result[i] = (float)(tw_random(&random) % 2001) / 1000 - 1;
    }
    tw_device *device = NULL;
    tw_tensor *x = NULL;
    tw_tensor *y = NULL;
    tw_plan *plan = NULL;
    tw_target target;
    assert_int_equal(tw_device_open(&(tw_options){.threads = threads, .checks = checks}, &device, &error), TW_OK);
    assert_int_equal(tw_tensor_create(device, &spec, &x, &error), TW_OK);
    assert_int_equal(tw_tensor_write(x, result, COUNT, &error), TW_OK);
    tw_device_target(device, &target);
    assert_int_equal(tw_op_linear(&args, &target, &plan, &error), TW_OK);
    for (int launch = 0; launch < 2; ++launch) { /* the second finds the threads of the first */
        y = NULL;
        assert_int_equal(tw_plan_launch(plan, device, (tw_tensor *[]){x, x, NULL, NULL}, &y, &error), TW_OK);
    }
    assert_int_equal(tw_tensor_read(y, result, COUNT, &error), TW_OK);
    tw_run *run = tw_run_retain(tw_device_last_run(device));
    tw_plan_destroy(plan);
    tw_device_close(device);
    return run;
}

static void threads_change_neither_bits_nor_cycles(void **state) {
    (void)state;
    static float alone[COUNT];
    static float shared[COUNT];
    tw_run *expected = square(1, TW_CHECKS_OFF, alone);
    for (uint32_t threads = 2; threads <= 5; ++threads) {
        tw_run *run = square(threads, threads % 2 ? TW_CHECKS_ON : TW_CHECKS_OFF, shared);
        assert_memory_equal(alone, shared, sizeof alone);
        assert_int_equal(tw_run_cycles(run), tw_run_cycles(expected));
        tw_run_release(run);
    }
    tw_run_release(expected);
}

static void a_run_is_profiled_and_drawn_after_its_device_has_gone(void **state) {
    (void)state;
    static float result[COUNT];
    tw_run *run = square(2, TW_CHECKS_OFF, result);
    char *text = NULL;
    assert_int_equal(tw_run_profile_text(run, &text, &error), TW_OK);
    assert_non_null(strstr(text, "matrix unit"));
    tw_text_free(text);

    char path[] = P_tmpdir "/tilewright-picture-XXXXXX";
    close(mkstemp(path));
    tw_status (*const savers[])(tw_run *, const char *, tw_error *) = {tw_run_save_trace, tw_run_save_noc_trace,
                                                                       tw_run_save_report};
    for (size_t i = 0; i < TW_COUNT_OF(savers); ++i) {
        struct stat file;
        assert_int_equal(savers[i](run, path, &error), TW_OK);
        assert_int_equal(stat(path, &file), 0);
        assert_true(file.st_size > 10000);
        remove(path);
    }
    tw_run_release(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_change_neither_bits_nor_cycles),
        cmocka_unit_test(a_run_is_profiled_and_drawn_after_its_device_has_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
