/* Launches through the public API: what is refused, what is a finding, and what a run holds. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "support/host_device.h"

static const tw_core_set one_core = {.count = 1};

/* Two kernels, two CBs and two semaphores that launch, for a test to spoil. */
typedef struct {
    tw_kernel kernels[2];
    tw_cb_format formats[2];
    tw_circular_buffer cbs[2];
    tw_semaphore semaphores[2];
    tw_program program;
} parts;

static parts *fresh(parts *p) {
    for (uint32_t i = 0; i < 2; i++) {
        p->kernels[i] = (tw_kernel){.source = "void kernel_main() {}",
                                    .source_is_text = true,
                                    .kind = (tw_kernel_kind)i,
                                    .noc = i,
                                    .cores = one_core};
        p->formats[i] = (tw_cb_format){.index = i, .page_bytes = 64};
        p->cbs[i] =
            (tw_circular_buffer){.cores = one_core, .bytes = 128, .formats = &p->formats[i], .formats_count = 1};
        p->semaphores[i] = (tw_semaphore){.id = i, .cores = one_core};
    }
    p->program = (tw_program){p->kernels, 2, p->cbs, 2, p->semaphores, 2};
    return p;
}

static void expect(tw_device *device, const parts *p, tw_status status, const char *cause) {
    tw_error error;
    assert_refused(tw_device_launch(device, &p->program, &error), &error, status, cause);
    const tw_run *run = tw_device_last_run(device);
    if (status == TW_ERROR_KERNEL) {
        assert_string_equal(tw_findings_at(tw_run_findings(run), 0)->rule, "out-of-bounds");
    } else {
        assert_null(run);
    }
}

static void test_wrong_kernels_are_refused(void **state) {
    parts p;
    fresh(&p)->kernels[1].source = NULL;
    expect(*state, &p, TW_ERROR_ARGUMENT, "kernel 1 has no source");
    fresh(&p)->kernels[1].kind = TW_KERNEL_RISCV_0;
    expect(*state, &p, TW_ERROR_ARGUMENT, "kernels 0 and 1 are both on RISCV_0 of core (0, 0)");
    fresh(&p)->kernels[0].noc = 2;
    expect(*state, &p, TW_ERROR_ARGUMENT, "NoC 2");
    fresh(&p)->kernels[0].cores.ranges[0].end.x = 11;
    expect(*state, &p, TW_ERROR_ARGUMENT, "core (11, 0), outside the 11 x 10 grid");
    fresh(&p)->kernels[0].defines_count = 1;
    expect(*state, &p, TW_ERROR_ARGUMENT, "NULL pointer");
    fresh(&p)->kernels[0].common_args.count = 1025;
    expect(*state, &p, TW_ERROR_ARGUMENT, "1025 common runtime arguments; the limit is 1024");
    const tw_core_args outside = {.core = {0, 10}};
    fresh(&p)->kernels[0].core_args = &outside;
    p.kernels[0].core_args_count = 1;
    expect(*state, &p, TW_ERROR_ARGUMENT, "arguments for core (0, 10)");
}

static void test_wrong_cbs_and_semaphores_are_refused(void **state) {
    parts p;
    fresh(&p)->formats[1].index = 64;
    expect(*state, &p, TW_ERROR_ARGUMENT, "no CB 64");
    fresh(&p)->formats[1].index = 0;
    expect(*state, &p, TW_ERROR_ARGUMENT, "CB 0 twice");
    fresh(&p)->formats[1].page_bytes = 96;
    expect(*state, &p, TW_ERROR_ARGUMENT, "whole pages of 96 B");
    fresh(&p)->cbs[0].formats_count = 0;
    expect(*state, &p, TW_ERROR_ARGUMENT, "no format");
    fresh(&p)->semaphores[1].id = 16;
    expect(*state, &p, TW_ERROR_ARGUMENT, "no semaphore 16");
    fresh(&p)->semaphores[1].id = 0;
    expect(*state, &p, TW_ERROR_ARGUMENT, "semaphore 0 twice");
}

static void test_cbs_may_fill_l1_up_to_a_tensor_and_no_further(void **state) {
    parts p;
    fresh(&p)->cbs[1].bytes = 1461120 - 128;
    assert_int_equal(tw_device_launch(*state, &p.program, NULL), TW_OK);
    p.cbs[1].bytes = 0xFFFFFFC0;
    expect(*state, &p, TW_ERROR_ARGUMENT, "the limit is 65535");
    p.cbs[1].bytes = 65535 * 64;
    expect(*state, &p, TW_ERROR_KERNEL, "has 1461120 B for them");

    tw_tensor *tile = NULL;
    assert_int_equal(tw_tensor_create(*state, &(tw_tensor_spec){.memory = {.buffer = TW_L1}}, &tile, NULL), TW_OK);
    p.cbs[1].bytes = 1461120 - 128 - 4096 + 64;
    expect(*state, &p, TW_ERROR_KERNEL, "64 B inside the L1 tensor");
    p.cbs[1].bytes -= 64;
    assert_int_equal(tw_device_launch(*state, &p.program, NULL), TW_OK);

    fresh(&p)->cbs[0].tensor_address = tw_tensor_address(tile);
    p.cbs[0].tensor_offset = 4096 - 64;
    expect(*state, &p, TW_ERROR_KERNEL, "a tensor that has 4096 B on each core");
    tw_tensor_destroy(tile);
    expect(*state, &p, TW_ERROR_KERNEL, "where there is no tensor");
}

static void test_code_must_fit_the_config_area_which_can_grow(void **state) {
    parts p;
    fresh(&p)->kernels[0].source = "void kernel_main() { asm volatile(\".rept 18000; nop; .endr\"); }";
    expect(*state, &p, TW_ERROR_KERNEL, "the kernel config area has 70656 B");

    tw_device *roomy = NULL;
    assert_int_equal(tw_device_open(&(tw_options){.worker_l1_size = 1395712}, &roomy, NULL), TW_OK);
    assert_int_equal(tw_device_launch(roomy, &p.program, NULL), TW_OK);
    tw_run *run = tw_run_retain(tw_device_last_run(roomy));
    tw_device_close(roomy);
    assert_in_range(tw_run_instructions(run), 18000, 18200);
    assert_true(tw_run_cycles(run) >= 18000);
    tw_run_release(run);
}

static void test_an_interrupt_ends_one_launch(void **state) {
    parts p;
    tw_device_interrupt(*state);
    expect(*state, fresh(&p), TW_ERROR_INTERRUPTED, "interrupted");
    assert_int_equal(tw_device_launch(*state, &p.program, NULL), TW_OK);
}

static void test_a_refused_setting_changes_nothing(void **state) {
    tw_error error;
    char rules[] = "stale-poll";
    assert_int_equal(tw_device_set_option(*state, "checks_off", rules, NULL), TW_OK);
    rules[0] = '?';
    assert_refused(tw_device_set_option(*state, "checks_off", rules, &error), &error, TW_ERROR_ARGUMENT, "?tale-poll");
    assert_refused(tw_device_set_option(*state, "seed", "1x", &error), &error, TW_ERROR_ARGUMENT, "whole number");
    assert_int_equal(tw_device_set_option(*state, "checks", "STRICT", NULL), TW_OK);
    const tw_options *options = tw_device_options(*state);
    assert_string_equal(options->checks_off, "stale-poll");
    assert_int_equal(options->seed, 0);
    assert_int_equal(options->checks, TW_CHECKS_STRICT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(test_wrong_kernels_are_refused),
        DEVICE_TEST(test_wrong_cbs_and_semaphores_are_refused),
        DEVICE_TEST(test_cbs_may_fill_l1_up_to_a_tensor_and_no_further),
        DEVICE_TEST(test_code_must_fit_the_config_area_which_can_grow),
        DEVICE_TEST(test_an_interrupt_ends_one_launch),
        DEVICE_TEST(test_a_refused_setting_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
