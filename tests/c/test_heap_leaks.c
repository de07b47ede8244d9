/* A thousand launches, of every way to end, leave as much allocated as the first few did. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/numbers.h"
#include "heap/failing_heap.h"
#include "support/host_device.h"

static const char KERNEL[] =
    "void kernel_main() {\n"
    "    DeviceZoneScopedN(\"zone\");\n"
    "    const uint32_t ending = get_common_arg_val<uint32_t>(0);\n"
    "    const uint32_t tensor = get_common_arg_val<uint32_t>(1);\n"
    "    noc_async_write(MEM_ZEROS_BASE, get_noc_addr_from_bank_id<true>(0, tensor), 512);\n"
    "    if (ending == 1) *(volatile uint32_t*)0x7000000 = 0;\n"
    "    if (ending == 2) cb_wait_front(0, 1);\n"
    "    while (ending == 3) asm volatile(\"nop\");\n"
    "    noc_async_write_barrier();\n"
    "}\n";

typedef struct {
    uint32_t argument, cb_bytes;
    bool interrupts;
    tw_status status;
    const char *cause;
} ending;

static const ending endings[] = {{0, 2048, false, TW_OK, ""},
                                 {1, 2048, false, TW_ERROR_KERNEL, "neither L1 nor private RAM"},
                                 {2, 2048, false, TW_ERROR_KERNEL, "deadlock"},
                                 {3, 2048, false, TW_ERROR_KERNEL, "cycle-limit"},
                                 {0, 1 << 21, false, TW_ERROR_KERNEL, "make the CBs smaller"},
                                 {0, 100, false, TW_ERROR_ARGUMENT, "whole pages"},
                                 {0, 2048, true, TW_ERROR_INTERRUPTED, "interrupted"}};

static void launch(tw_device *device, const ending *end, bool with_checks) {
    tw_error error = {0};
    tw_tensor *tensor = NULL;
    assert_int_equal(tw_device_set_option(device, "checks", with_checks ? "on" : "off", NULL), TW_OK);
    assert_int_equal(tw_tensor_create(device, &(tw_tensor_spec){.dtype = TW_BFLOAT16}, &tensor, NULL), TW_OK);
    const uint32_t words[] = {end->argument, tw_tensor_address(tensor)};
    const tw_kernel kernel = {.source = KERNEL, .source_is_text = true, .cores.count = 1, .common_args = {words, 2}};
    const tw_circular_buffer cb = {
        .cores.count = 1, .bytes = end->cb_bytes, .formats = &(tw_cb_format){0, TW_BFLOAT16, 2048}, .formats_count = 1};
    if (end->interrupts) {
        tw_device_interrupt(device);
    }
    const tw_status status = tw_device_launch(device, &(tw_program){&kernel, 1, &cb, .cbs_count = 1}, &error);
    assert_refused(status, &error, end->status, end->cause);
    const tw_profile *profile = NULL;
    if (status == TW_OK) {
        assert_int_equal(tw_run_profile(tw_device_last_run(device), &profile, NULL), TW_OK);
    }
    tw_tensor_destroy(tensor);
}

static void launch_rounds(tw_device *device, uint32_t rounds) {
    for (size_t i = 0; i < rounds * TW_COUNT_OF(endings); i++) {
        launch(device, &endings[i % TW_COUNT_OF(endings)], i % 2);
    }
}

static void test_a_thousand_launches_leak_nothing(void **state) {
    assert_int_equal(tw_device_set_option(*state, "cycle_limit", "5000", NULL), TW_OK);
    launch_rounds(*state, 4); /* by when the kernel has been translated, with checks and without */
    const long live = live_allocations();
    launch_rounds(*state, 144);
    assert_int_equal(live_allocations(), live);
}

int main(void) {
    const struct CMUnitTest tests[] = {DEVICE_TEST(test_a_thousand_launches_leak_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
