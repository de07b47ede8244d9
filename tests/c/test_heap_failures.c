/* Whichever allocation fails, a call gives its right result or says that memory ran out. It can then be made again,
 * and nothing is left allocated. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/error.h"
#include "base/numbers.h"
#include "compiler/request.h"
#include "heap/failing_heap.h"
#include "run/run.h"
#include "support/kernel_workshop.h"
#include "tilewright/ops/launch.h"
#include "tilewright/ops/layer_norm.h"
#include "tilewright/tilewright.h"

enum { ROWS = 32, COLUMNS = 64, ELEMENTS = ROWS * COLUMNS, MOST_STEPS = 16 };

/* It prints, reads what is still in flight, and waits for ever. */
static const char FAULTY[] =
    "#include \"api/debug/dprint.h\"\n"
    "void kernel_main() {\n"
    "    { DeviceZoneScopedN(\"zone\"); cb_reserve_back(0, 1); }\n"
    "    const uint32_t page = get_write_ptr(0);\n"
    "    noc_async_read(get_noc_addr_from_bank_id<true>(0, 1 << 25), page, 64);\n"
    "    DPRINT(\"{:>255}\\n\", *(volatile uint32_t*)page);\n"
    "    cb_wait_front(0, 1);\n"
    "}\n";

/* The real compiler the first time, and a copy of what that made from then on. */
static const char QUICK_COMPILER[] =
    "#!/bin/sh\nfor elf; do :; done\n"
    "[ -f \"$0.elf\" ] && exec cp \"$0.elf\" \"$elf\"\n"
    "riscv64-unknown-elf-g++ \"$@\" && cp \"$elf\" \"$0.elf\" && rm \"${elf%elf}d\"\n";

typedef struct {
    workshop *shop;
    tw_options options;
    tw_device *device;
    tw_tensor *x, *y;
    tw_plan *plan;
    tw_error error;
    tw_key result; /* of the latest step */
} session;

typedef tw_status step(session *s);

static const tw_tensor_spec spec = {.rank = 2, .shape = {ROWS, COLUMNS}, .dtype = TW_BFLOAT16};
static float values[ELEMENTS];

static tw_run *run_of(const session *s) { return tw_device_last_run(s->device); }

static tw_status keep_text(session *s, char *text) {
    s->result = tw_key_add_text(s->result, text);
    tw_text_free(text);
    return text ? TW_OK : tw_out_of_memory(&s->error);
}

static tw_status keep_file(session *s, const char *path) {
    TW_TRY(keep_text(s, tw_read_file(path, NULL)));
    return unlink(path) == 0 ? TW_OK : TW_ERROR_ARGUMENT;
}

static tw_status open_device(session *s) { return tw_device_open(&s->options, &s->device, &s->error); }

static tw_status create(session *s) { return tw_tensor_create(s->device, &spec, &s->x, &s->error); }

static tw_status upload(session *s) {
    for (size_t i = 0; i < ELEMENTS; i++) {
        values[i] = (float)(i * i % 17);
    }
    tw_tensor_spec rows = spec;
    rows.layout = TW_ROW_MAJOR_LAYOUT;
    tw_tensor *on_host = NULL;
    TW_TRY(tw_tensor_create(NULL, &rows, &on_host, &s->error));
    tw_status status = tw_tensor_write(on_host, values, ELEMENTS, &s->error);
    status = status == TW_OK ? tw_tensor_copy(s->x, on_host, &s->error) : status;
    tw_tensor_destroy(on_host);
    return status;
}

static tw_status plan(session *s) {
    tw_target target;
    tw_device_target(s->device, &target);
    return tw_op_layer_norm(&(tw_layer_norm_args){.x = &spec, .eps = 1e-5F}, &target, &s->plan, &s->error);
}

static tw_status launch_plan(session *s) {
    TW_TRY(tw_plan_launch(s->plan, s->device, (tw_tensor *[TW_NORM_INPUTS]){s->x}, &s->y, &s->error));
    TW_TRY(tw_tensor_read(s->y, values, ELEMENTS, &s->error));
    s->result = tw_key_add((tw_key){.low64 = tw_run_cycles(run_of(s))}, values, sizeof values);
    return TW_OK;
}

static tw_status launch_faulty(session *s) {
    const tw_kernel kernel = {.source = FAULTY, .source_is_text = true, .cores.count = 1};
    const tw_circular_buffer cb = {
        .cores.count = 1, .bytes = 2048, .formats = &(tw_cb_format){0, TW_BFLOAT16, 2048}, .formats_count = 1};
    unlink(workshop_path(s->shop, "printed"));
    const tw_status status = tw_device_launch(s->device, &(tw_program){&kernel, 1, &cb, .cbs_count = 1}, &s->error);
    if (status != TW_ERROR_KERNEL) {
        return status == TW_OK ? TW_ERROR_ARGUMENT : status;
    }
    assert_contains(s->error.message, "cb_wait_front(0, 1);");
    s->result = tw_key_add_text(s->result, s->error.message);
    return keep_file(s, workshop_path(s->shop, "printed"));
}

static tw_status report_precision(session *s) {
    const tw_precision *precision = tw_run_precision(run_of(s));
    return precision ? keep_text(s, tw_precision_text(precision, 10)) : TW_OK;
}

static tw_status report_findings(session *s) { return keep_text(s, tw_findings_json(tw_run_findings(run_of(s)))); }

static tw_status report_l1(session *s) { return keep_text(s, tw_run_l1_text(run_of(s))); }

static tw_status report_profile(session *s) {
    char *text = NULL;
    TW_TRY(tw_run_profile_text(run_of(s), &text, &s->error));
    return keep_text(s, text);
}

static tw_status report_core(session *s) {
    tw_core_view view;
    TW_TRY(tw_run_core(run_of(s), (tw_core){0, 0}, &view, &s->error));
    return keep_text(s, tw_core_view_text(&view));
}

static tw_status draw(session *s, tw_status (*save)(tw_run *, const char *, tw_error *)) {
    const char *path = workshop_path(s->shop, "picture");
    TW_TRY(save(run_of(s), path, &s->error));
    return keep_file(s, path);
}

static tw_status draw_trace(session *s) { return draw(s, tw_run_save_trace); }
static tw_status draw_noc_trace(session *s) { return draw(s, tw_run_save_noc_trace); }
static tw_status draw_page(session *s) { return draw(s, tw_run_save_report); }

static tw_status report_script(session *s) {
    const tw_operand tile = {2, {30, 32}, {32, 32}, "BFLOAT16", "TILE", "DRAM", "INTERLEAVED"};
    const tw_operand operands[] = {tile, tile};
    const tw_report_op op = {"op", NULL, operands, 1, 1};
    const char *path = workshop_path(s->shop, "script");
    tw_report *report = NULL;
    TW_TRY(tw_report_create(true, &report, &s->error));
    tw_status status = tw_report_add(report, &op, run_of(s), &s->error);
    status = status ? status : tw_report_add(report, &op, NULL, &s->error);
    status = status ? status : tw_report_save_page(report, "title", false, path, &s->error);
    tw_report_destroy(report);
    return status ? status : keep_file(s, path);
}

static void end_session(session *s) {
    tw_plan_destroy(s->plan);
    tw_device_close(s->device);
    *s = (session){.shop = s->shop, .options = s->options};
}

static tw_status take_step(session *s, step *next) {
    s->result = (tw_key){0};
    return next(s);
}

/* A launch goes on when there is no room to record it, and only its reports are refused. */
static bool lost_its_record(const session *s) {
    return strstr(s->error.message, "memory") && run_of(s) && run_of(s)->recording->failed;
}

/* Each step meets at most one new failure. Gives whether any did. */
static bool play_round(session *s, step *const *steps, const tw_key *expected, bool for_good) {
    bool has_failed = false;
    for (size_t i = 0; steps[i]; i++) {
        arm_failure(for_good);
        tw_status status = take_step(s, steps[i]);
        const bool failed_here = disarm_failure();
        has_failed |= failed_here;
        if (failed_here && status == TW_ERROR_SYSTEM) {
            assert_contains(s->error.message, "memory");
            status = take_step(s, steps[i]);
        }
        if (status == TW_ERROR_SYSTEM && has_failed && lost_its_record(s)) {
            break;
        }
        if (status != TW_OK || !XXH128_isEqual(s->result, expected[i])) {
            fail_msg("step %zu gave status %d and another result: %s", i, status, s->error.message);
        }
    }
    end_session(s);
    return has_failed;
}

static void sweep(workshop *shop, tw_options options, step *const *steps, bool for_good) {
    session s = {.shop = shop, .options = options};
    tw_key expected[MOST_STEPS];
    for (size_t i = 0; steps[i]; i++) {
        if (take_step(&s, steps[i]) != TW_OK) {
            fail_msg("%s", s.error.message);
        }
        expected[i] = s.result;
    }
    end_session(&s);
    forget_failures();
    const long live = live_allocations();
    unsigned rounds = 0;
    for (; play_round(&s, steps, expected, for_good); rounds++) {
        assert_int_equal(live_allocations(), live);
    }
    print_message("%u rounds\n", rounds);
    assert_true(rounds > 20);
}

static void print_to_file(workshop *shop) {
    setenv("TT_METAL_DPRINT_CORES", "all", 1);
    setenv("TT_METAL_DPRINT_FILE", workshop_path(shop, "printed"), 1);
}

static void an_op_with_checks_on_and_off(void **state) {
    step *const steps[] = {open_device, create, upload, plan, launch_plan, report_precision, NULL};
    sweep(*state, (tw_options){.arithmetic = TW_ARITHMETIC_COMPARE}, steps, false);
    sweep(*state, (tw_options){.checks = TW_CHECKS_OFF}, steps, true);
}

static void a_faulty_kernel_and_its_reports(void **state) {
    print_to_file(*state);
    step *const steps[] = {open_device,    create,     launch_faulty,  report_findings, report_l1,     report_core,
                           report_profile, draw_trace, draw_noc_trace, draw_page,       report_script, NULL};
    sweep(*state, (tw_options){0}, steps, false);
}

static void a_kernel_that_has_to_be_compiled(void **state) {
    print_to_file(*state);
    workshop_restart(*state, QUICK_COMPILER);
    char cxx[PATH_MAX];
    snprintf(cxx, sizeof cxx, "%s", workshop_path(*state, "stand-in"));
    step *const steps[] = {open_device, launch_faulty, NULL};
    assert_int_equal(mkdir(workshop_path(*state, "temporary"), S_IRWXU), 0);
    setenv("TMPDIR", workshop_path(*state, "temporary"), 1);
    sweep(*state, (tw_options){.cxx = cxx, .checks = TW_CHECKS_OFF}, steps, false);
    unsetenv("TMPDIR");
    assert_int_equal(rmdir(workshop_path(*state, "temporary")), 0); /* so no build has left its files */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(an_op_with_checks_on_and_off, workshop_open, workshop_close),
        cmocka_unit_test_setup_teardown(a_faulty_kernel_and_its_reports, workshop_open, workshop_close),
        cmocka_unit_test_setup_teardown(a_kernel_that_has_to_be_compiled, workshop_open, workshop_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
