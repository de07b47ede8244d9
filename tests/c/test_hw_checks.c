/* The checker and the reports on a card's binaries: the programs of bare_metal/twins.c, launched as tt-metal would. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "bare_metal/twins.h"
#include "base/read_file.h"
#include "support/card.h"
#include "support/kernel_workshop.h"
#include "tilewright/profile.h"

enum { MOVER_ID = 1, COMPUTE_ID, UNLISTED_ID, CORES = 3 };

static char folder[] = "/tmp/tilewright-twins-XXXXXX";
static char *text;
static size_t text_bytes;

static int build_twins(void **state) {
    (void)state;
    char command[1024];
    assert_non_null(mkdtemp(folder));
    snprintf(command, sizeof command,
             "F=%s && " CARD_COMPILER
             " -g -Wl,-Ttext=0x%X $PWD/tests/c/bare_metal/twins.c -o $F/twins.elf && cd $F && "
             "riscv64-unknown-elf-objcopy -Obinary twins.elf twins.bin && mkdir -p generated/watcher && cd "
             "generated/watcher && "
             "printf '1: %%s\\n2: %%s:%%s:%%s\\n' $F/twins.elf $F/twins.elf $F/twins.elf $F/twins.elf "
             ">kernel_elf_paths.txt && "
             "printf '1: twins.c\\n2: twins.c\\n' >kernel_names.txt",
             folder, PROGRAM);
    assert_int_equal(system(command), 0);
    snprintf(command, sizeof command, "%s/twins.bin", folder);
    text = tw_read_file(command, &text_bytes);
    return setenv("TT_METAL_LOGS_PATH", folder, 1);
}

static int remove_twins(void **state) {
    (void)state;
    char command[64];
    free(text);
    snprintf(command, sizeof command, "rm -r %s", folder);
    return system(command);
}

static void write_message(uint32_t tile, uint32_t mover_id) {
    uint32_t message[36] = {[0] = ARGUMENTS,
                            [4] = SEMAPHORES - ARGUMENTS,
                            [6] = CB_TABLE - ARGUMENTS,
                            [12] = 1, /* slow dispatch */
                            [24] = (1 << CB_COUNT) - 1,
                            [28] = EVERY_PROCESSOR,
                            [30] = mover_id << 16 | mover_id,
                            [31] = COMPUTE_ID << 16 | COMPUTE_ID,
                            [32] = COMPUTE_ID};
    for (uint32_t processor = 0; processor < PROCESSORS; processor++) {
        message[7 + processor] = (SEMAPHORES - ARGUMENTS) << 16; /* no common arguments */
        message[13 + processor] = PROGRAM - ARGUMENTS;
        message[18 + processor] = (uint32_t)text_bytes;
    }
    card_write(tile, CONFIG_BASE, message, sizeof message);
}

static void start(uint32_t twin, bool is_faulty, uint32_t mover_id) {
    for (uint32_t core = 0; core < CORES; core++) {
        const uint32_t tile = CORE(core);
        card_write(tile, PROGRAM, text, (uint32_t)text_bytes);
        card_write(tile, ARGUMENTS, (uint32_t[]){twin, is_faulty}, 8);
        card_set(tile, SEMAPHORES, 0);
        for (uint32_t cb = 0; cb < CB_COUNT; cb++) {
            const uint32_t bytes = CB_PAGES * PAGE_BYTES;
            card_write(tile, CB_TABLE + 16 * cb, (uint32_t[]){CBS + cb * bytes, bytes, CB_PAGES, PAGE_BYTES}, 16);
            card_set(tile, CB_PUSHED(cb), 0);
            card_set(tile, CB_POPPED(cb), 0);
        }
        write_message(tile, mover_id);
        card_set(tile, GO_BYTE - 3, (uint32_t)GO_RUN << 24);
    }
}

static tw_run *await_run(void) {
    card_wait(NULL);
    tw_run *run = tw_simulator_take_run();
    assert_non_null(run);
    return run;
}

static tw_run *launch_as(uint32_t twin, bool is_faulty, uint32_t mover_id) {
    start(twin, is_faulty, mover_id);
    return await_run();
}

static tw_run *launch(uint32_t twin, bool is_faulty) { return launch_as(twin, is_faulty, MOVER_ID); }

static void set(const char *name, const char *value) {
    assert_int_equal(tw_simulator_set_option(name, value, NULL), TW_OK);
}

/* The run's findings must have this text, or be none. */
static void expect(tw_run *run, const char *part, const char *other_part) {
    char *found = tw_findings_text(tw_run_findings(run));
    if (part) {
        assert_contains(found, part);
        assert_contains(found, other_part);
    } else {
        assert_string_equal(found, "");
    }
    tw_text_free(found);
    tw_run_release(run);
}

static bool is_unchecked(const tw_run *run, const char *rule) {
    uint32_t index = 0;
    while (tw_run_unchecked(run, index) && strcmp(tw_run_unchecked(run, index), rule) != 0) {
        index++;
    }
    return tw_run_unchecked(run, index) != NULL;
}

static void each_fault_is_found_at_its_line_and_each_mend_is_silent(void **state) {
    (void)state;
    static const char *const findings[][2] = {
        [PUSH_EARLY] = {"error[read-in-flight]", "the early push"},
        [WAIT_FOR_TOO_FEW] = {"error[data-race]: CB 0 page 1", "the second page"},
        [REUSE_SOURCE] = {"error[source-in-flight]", "the next value"},
        [WAIT_FOR_TOO_LITTLE] = {"error[data-race]", "the second round"},
        [MISCOUNT] = {"error[multicast]: a barrier expects 1 acknowledgement more", "the multicast */"},
        [PUSH_TOO_FEW] = {"waits for ever for 2 pages in CB 1, which holds 1", "the short push"},
        [USE_MISSING_ARGUMENT] = {"error[argument]: runtime argument 2", "the missing offset"},
        [LACK_INIT] = {"error[compute-state]: matmul is asked for", "the product"},
        [LACK_DEST] = {"error[dest]", "the product"}};
    set("checks", "on");
    for (const char *const *seed = (const char *const[]){"0", "7", NULL}; *seed; seed++) {
        set("seed", *seed);
        for (uint32_t twin = 0; twin < sizeof findings / sizeof *findings; twin++) {
            expect(launch(twin, true), findings[twin][0], findings[twin][1]);
            expect(launch(twin, false), NULL, NULL);
        }
    }
}

static void a_hang_is_explained_with_checks_off_too(void **state) {
    (void)state;
    expect(launch(PUSH_TOO_FEW, true), "the wait for both", "could push here, but has returned");
}

static void a_launch_keeps_the_settings_that_it_began_with(void **state) {
    (void)state;
    set("checks", "on");
    start(MISCOUNT, true, MOVER_ID);
    libttsim_clock(1);
    assert_int_equal(tw_simulator_reset_options(NULL), TW_OK);
    set("checks_off", "multicast");
    expect(await_run(), "error[multicast]", "the multicast */");
}

static void a_stock_ops_fault_is_a_warning_unless_checks_are_strict(void **state) {
    (void)state;
    static const tw_simulator_op op = {.name = "ttnn.copy", .is_stock = true};
    tw_simulator_expect_ops(&op, 1);
    set("checks", "on");
    expect(launch(REUSE_SOURCE, true), "warning[source-in-flight]", "ttnn.copy");
    expect(launch(PUSH_TOO_FEW, true), "error[deadlock]", "ttnn.copy");
    set("checks", "strict");
    expect(launch(REUSE_SOURCE, true), "error[source-in-flight]", "ttnn.copy");
    tw_simulator_expect_ops(NULL, 0);
}

static void bounds_are_checked_once_all_buffers_are_listed(void **state) {
    (void)state;
    static const tw_simulator_tensor elsewhere = {.buffer = TW_DRAM, .address = 0x1000, .bank_bytes = 64};
    static const tw_simulator_op op = {.tensors = &elsewhere, .tensors_count = 1, .lists_all_tensors = true};
    set("checks", "on");
    tw_run *run = launch(PUSH_EARLY, false);
    assert_true(is_unchecked(run, "out-of-bounds") && !is_unchecked(run, "data-race"));
    expect(run, NULL, NULL);
    tw_simulator_expect_ops(&op, 1);
    run = launch(PUSH_EARLY, false);
    assert_false(is_unchecked(run, "out-of-bounds"));
    expect(run, "error[out-of-bounds]", "unallocated DRAM at 0x0");
    tw_simulator_expect_ops(NULL, 0);
}

static void nothing_is_guessed_of_a_kernel_whose_file_is_not_found(void **state) {
    (void)state;
    set("checks", "on");
    tw_run *run = launch_as(REUSE_SOURCE, true, UNLISTED_ID);
    assert_true(is_unchecked(run, "source-in-flight"));
    expect(run, NULL, NULL);
    text[text_bytes - 1] ^= 1; /* in an instruction that this twin does not reach */
    run = launch(REUSE_SOURCE, true);
    text[text_bytes - 1] ^= 1;
    assert_true(is_unchecked(run, "source-in-flight"));
    expect(run, NULL, NULL);
}

static void such_a_kernel_still_counts_in_the_profile(void **state) {
    (void)state;
    tw_run *run = launch_as(PUSH_EARLY, false, UNLISTED_ID);
    const tw_profile *profile = NULL;
    assert_int_equal(tw_run_profile(run, &profile, NULL), TW_OK);
    assert_int_equal(profile->cycles, tw_run_cycles(run));
    assert_true(profile->processors_count > 0 && profile->critical_path_count > 0);
    tw_run_release(run);
}

static void the_profile_follows_a_wait_to_its_read_and_checks_change_no_cycle(void **state) {
    (void)state;
    tw_run_release(launch(PUSH_EARLY, false));
    tw_run *plain = launch(PUSH_EARLY, false);
    set("checks", "on");
    tw_run *checked = launch(PUSH_EARLY, false);
    assert_int_equal(tw_run_cycles(checked), tw_run_cycles(plain));
    char *profile = NULL;
    assert_int_equal(tw_run_profile_text(plain, &profile, NULL), TW_OK);
    assert_contains(profile, "read from DRAM");
    assert_contains(profile, "noc_async_read(own");
    tw_text_free(profile);
    tw_run_release(plain);
    tw_run_release(checked);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CARD_TEST(each_fault_is_found_at_its_line_and_each_mend_is_silent),
        CARD_TEST(a_hang_is_explained_with_checks_off_too),
        CARD_TEST(a_launch_keeps_the_settings_that_it_began_with),
        CARD_TEST(a_stock_ops_fault_is_a_warning_unless_checks_are_strict),
        CARD_TEST(bounds_are_checked_once_all_buffers_are_listed),
        CARD_TEST(nothing_is_guessed_of_a_kernel_whose_file_is_not_found),
        CARD_TEST(such_a_kernel_still_counts_in_the_profile),
        CARD_TEST(the_profile_follows_a_wait_to_its_read_and_checks_change_no_cycle),
    };
    return cmocka_run_group_tests(tests, build_twins, remove_twins);
}
