/* What a second front end relies on: a run loop that can pause, and checks with less than all the facts of a launch.
 * Each test launches a program and then runs it again by hand. */
/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
/* clang-format on */

#include <string.h>

#include "host/device.h"
#include "support/host_device.h"

static const tw_core_set cores = {1, {{{0, 0}, {3, 0}}}};
static const tw_cb_format format = {.page_bytes = 4096};

static tw_status launch(tw_device *device, tw_kernel *kernel, const char *source) {
    const tw_circular_buffer cb = {.cores = cores, .bytes = 8192, .formats = &format, .formats_count = 1};
    *kernel = (tw_kernel){.source = source, .source_is_text = true, .kind = TW_KERNEL_RISCV_1, .cores = cores};
    return tw_device_launch(device, &(tw_program){kernel, 1, &cb, 1, NULL, 0}, NULL);
}

static void start_again(tw_device *device) {
    tw_api_start(device->api, &(tw_api_launch){.programs = device->programs, .info = &device->info});
}

static void pauses_change_nothing(void **state) {
    tw_device *device = *state;
    tw_chip *chip = device->runner.chip;
    tw_kernel kernel;
    assert_int_equal(launch(device, &kernel,
                            "void kernel_main() {"
                            "    const uint32_t at = get_write_ptr(0);"
                            "    for (int i = 0; i < 20; i++) {"
                            "        noc_async_read(get_noc_addr(1, 2, at), at + 4096, 4096);"
                            "        noc_async_read_barrier();"
                            "    }"
                            "}"),
                     TW_OK);
    const tw_outcome whole = tw_device_last_run(device)->outcome;

    tw_chip_reset(chip, TW_NEVER, 0);
    start_again(device);
    uint64_t until = 0;
    while (tw_chip_run_until(chip, until) == TW_CHIP_RAN) {
        assert_true(chip->sim.queue.earliest > until);
        until += 7;
    }
    tw_api_finish(device->api);
    assert_int_equal(chip->sim.outcome.ending, TW_ENDED_NORMALLY);
    assert_int_equal(chip->sim.outcome.cycles, whole.cycles);
    assert_int_equal(chip->sim.outcome.instructions, whole.instructions);
    assert_in_range(until, whole.cycles - 100, whole.cycles + 7);
}

static bool has_finding(const tw_run *run, const char *rule) {
    bool found = false;
    for (uint32_t i = 0; i < tw_findings_count(run->findings); i++) {
        found |= strcmp(tw_findings_at(run->findings, i)->rule, rule) == 0;
    }
    return found;
}

static void rules_that_lack_their_facts_are_listed_and_the_rest_apply(void **state) {
    tw_device *device = *state;
    tw_runner *runner = &device->runner;
    tw_kernel kernel;
    assert_int_equal(launch(device, &kernel,
                            "void kernel_main() {"
                            "    noc_inline_dw_write(get_noc_addr(1, 2, get_write_ptr(0)), 1);"
                            "    noc_async_write_barrier();"
                            "    *(volatile uint32_t *)0x100000 = get_arg_val<uint32_t>(5);"
                            "}"),
                     TW_ERROR_KERNEL);
    const tw_run *informed = tw_device_last_run(device);
    assert_true(has_finding(informed, "data-race") && has_finding(informed, "out-of-bounds") &&
                has_finding(informed, "argument"));
    assert_null(tw_run_unchecked(informed, 0));

    device->info.known = TW_KNOWS_ALL & ~(TW_KNOWS_TENSORS | TW_KNOWS_ARGUMENTS);
    tw_run *run = tw_run_begin(runner);
    tw_chip_reset(runner->chip, TW_NEVER, 0);
    assert_int_equal(
        tw_run_attach(runner, run, &device->info, NULL, 0, &(tw_check_options){.mode = TW_CHECKS_ON}, NULL), TW_OK);
    start_again(device);
    assert_int_equal(tw_chip_run_until(runner->chip, TW_NEVER), TW_CHIP_IDLE);
    tw_api_finish(device->api);
    assert_int_equal(tw_run_end(runner, run, tw_run_conclude(runner, run, NULL), NULL), TW_ERROR_KERNEL);
    assert_int_equal(tw_findings_count(run->findings), 1);
    assert_true(has_finding(run, "data-race"));
    assert_string_equal(tw_run_unchecked(run, 0), "out-of-bounds");
    assert_string_equal(tw_run_unchecked(run, 1), "uninitialised");
    assert_string_equal(tw_run_unchecked(run, 2), "argument");
    assert_string_equal(tw_run_unchecked(run, 3), "precision");
    assert_string_equal(tw_run_unchecked(run, 4), "tensor-format");
    assert_string_equal(tw_run_unchecked(run, 5), "non-finite");
    assert_null(tw_run_unchecked(run, 6));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(pauses_change_nothing),
        DEVICE_TEST(rules_that_lack_their_facts_are_listed_and_the_rest_apply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
