/* The limits that would take minutes or gigabytes to reach. tests/python/faults/test_limits.py has the others. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <cmocka.h>

#include "host/device.h"
#include "support/host_device.h"
#include "support/kernel_workshop.h"

static time_t seconds_skipped, seconds_skipped_at_each_look;

/* Takes the place of the C library's. NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now) {
    const int result = (int)syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_MONOTONIC) {
        seconds_skipped += seconds_skipped_at_each_look;
        now->tv_sec += seconds_skipped;
    }
    return result;
}

static void a_compiler_that_takes_too_long_is_ended(void **state) {
    workshop *shop = *state;
    workshop_restart(shop, "#!/bin/sh\nsleep 1000\n");
    seconds_skipped_at_each_look = 50;
    const tw_status status = workshop_build_text(shop, KERNEL_WITH("1"));
    seconds_skipped_at_each_look = 0;
    assert_refused(status, &shop->error, TW_ERROR_COMPILE, "took over 120 seconds");
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

static void transfers_with_no_barrier_do_not_fill_this_computer(void **state) {
    tw_device *device = *state;
    const tw_kernel kernel = {
        .source =
            "void kernel_main() {\n"
            "    for (int i = 0; i < 50000; i++) noc_semaphore_inc(get_noc_addr(get_semaphore(0)), 1);\n"
            "    noc_async_atomic_barrier();\n"
            "}\n",
        .source_is_text = true,
        .cores.count = 1};
    const tw_program program = {&kernel, 1, .semaphores = &(tw_semaphore){.cores.count = 1}, .semaphores_count = 1};
    tw_error error;
    assert_int_equal(device->settings.most_check_mebibytes, 4096);
    device->settings.most_check_mebibytes = 2;
    assert_refused(tw_device_launch(device, &program, &error), &error, TW_ERROR_ARGUMENT, "their limit of 2 MiB");
    assert_int_equal(tw_device_set_option(device, "checks", "off", NULL), TW_OK);
    assert_int_equal(tw_device_launch(device, &program, &error), TW_OK);
}

static void a_tensor_on_the_host_has_at_most_4_gib(void **state) {
    (void)state;
    tw_tensor *tensor = NULL;
    tw_error error;
    const tw_tensor_spec spec = {.rank = 2, .shape = {1 << 15, 1 << 15}, .dtype = TW_FLOAT32};
    assert_refused(tw_tensor_create(NULL, &spec, &tensor, &error), &error, TW_ERROR_DEVICE_FULL, "over 4 GiB");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(transfers_with_no_barrier_do_not_fill_this_computer),
        cmocka_unit_test(a_tensor_on_the_host_has_at_most_4_gib),
        cmocka_unit_test_setup_teardown(a_compiler_that_takes_too_long_is_ended, workshop_open, workshop_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
