/* The kernel caches never give a stale binary, and never compile what they hold. */
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "compiler/cache/files.h"
#include "support/kernel_workshop.h"

static char source[PATH_MAX];

static void write_kernel(workshop *shop, const char *text) {
    snprintf(source, sizeof source, "%s", workshop_write(shop, "kernel/main.cpp", text));
    shop->kernel.source = source;
}

static void a_second_build_and_a_second_process_compile_nothing(void **state) {
    workshop *shop = *state;
    write_kernel(shop, KERNEL_WITH("7"));
    assert_int_equal(workshop_word(shop), 7);
    const tw_binary *first = shop->built.binaries[0];
    assert_int_equal(workshop_runs(shop), 1);

    write_kernel(shop, KERNEL_WITH("7"));
    assert_int_equal(workshop_word(shop), 7);
    assert_ptr_equal(shop->built.binaries[0], first);
    workshop_restart(shop, NULL);
    assert_int_equal(workshop_word(shop), 7);
    assert_int_equal(workshop_runs(shop), 0);
}

static void edits_of_the_same_size_are_noticed_at_once(void **state) {
    workshop *shop = *state;
    workshop_write(shop, "kernel/value.h", "#define VALUE 1\n");
    write_kernel(shop, "#include \"value.h\"\n" KERNEL_WITH("VALUE + 10"));
    assert_int_equal(workshop_word(shop), 11);
    workshop_write(shop, "kernel/value.h", "#define VALUE 2\n");
    assert_int_equal(workshop_word(shop), 12);
    write_kernel(shop, "#include \"value.h\"\n" KERNEL_WITH("VALUE + 20"));
    assert_int_equal(workshop_word(shop), 22);
    workshop_write(shop, "kernel/value.h", "#define VALUE 3\n");
    workshop_restart(shop, NULL);
    assert_int_equal(workshop_word(shop), 23);
}

static void a_new_header_that_hides_another_is_noticed(void **state) {
    workshop *shop = *state;
    char near[PATH_MAX];
    char far[PATH_MAX];
    snprintf(near, sizeof near, "%s", workshop_path(shop, "near"));
    snprintf(far, sizeof far, "%s", workshop_path(shop, "far"));
    const char *const folders[] = {near, far};
    shop->kernel.include_paths = folders;
    shop->kernel.include_paths_count = 2;
    write_kernel(shop, "#include \"value.h\"\n" KERNEL_WITH("VALUE"));
    workshop_write(shop, "far/value.h", "#define VALUE 1\n");
    assert_int_equal(workshop_word(shop), 1);
    workshop_write(shop, "near/value.h", "#define VALUE 2\n");
    assert_int_equal(workshop_word(shop), 2);
    workshop_write(shop, "kernel/value.h", "#define VALUE 3\n");
    workshop_restart(shop, NULL);
    assert_int_equal(workshop_word(shop), 3);
}

#define VALUE_IF(condition) "#if " condition "\n#define VALUE 2\n#else\n#define VALUE 1\n#endif\n"

static void a_header_that_is_only_asked_after_is_watched(void **state) {
    workshop *shop = *state;
    static const char *const texts[] = {
        VALUE_IF("__has_include(\"sub/tuned.h\")") KERNEL_WITH("VALUE"),
        VALUE_IF("__has_include /* a */ ( \\\r\n <sub/tuned.h>)") KERNEL_WITH("VALUE"),
        VALUE_IF("TUNED") KERNEL_WITH("VALUE"), "#include \"sub/asks.h\"\n" KERNEL_WITH("VALUE"),
        "#define NAME \"sub/tuned.h\"\n" VALUE_IF("__has_include(NAME)") KERNEL_WITH("VALUE")};
    write_kernel(shop, "");
    workshop_write(shop, "kernel/sub/asks.h", VALUE_IF("__has_include(\"tuned.h\")"));
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        shop->kernel.defines = &(tw_define){"TUNED", "__has_include(\"sub/tuned.h\")"};
        shop->kernel.defines_count = i == 2;
        write_kernel(shop, texts[i]);
        assert_int_equal(workshop_word(shop), 1);
        workshop_runs(shop);
        assert_int_equal(workshop_word(shop), 1);
        assert_int_equal(workshop_runs(shop), strstr(texts[i], "(NAME)") != NULL);
        workshop_write(shop, "kernel/sub/tuned.h", "");
        assert_int_equal(workshop_word(shop), 2);
        unlink(workshop_path(shop, "kernel/sub/tuned.h"));
        workshop_restart(shop, NULL);
        assert_int_equal(workshop_word(shop), 1);
    }
}

static void a_new_header_may_hide_the_apis_or_a_standard_one(void **state) {
    workshop *shop = *state;
    write_kernel(shop, "#include \"api/alignment.h\"\n#include <cfloat>\n" VALUE_IF("defined A") KERNEL_WITH("VALUE"));
    assert_int_equal(workshop_word(shop), 1);
    workshop_write(shop, "kernel/api/alignment.h", "#define A\n");
    assert_int_equal(workshop_word(shop), 2);
    unlink(workshop_path(shop, "kernel/api/alignment.h"));
    assert_int_equal(workshop_word(shop), 1);
    workshop_write(shop, "kernel/cfloat", "#define A\n");
    assert_int_equal(workshop_word(shop), 2);
}

static void a_header_that_calls_itself_the_systems_is_watched(void **state) {
    workshop *shop = *state;
    workshop_write(shop, "kernel/quiet.h", "#pragma GCC system_header\n#include \"inner.h\"\n");
    workshop_write(shop, "kernel/inner.h", "#include \"value.h\"\n");
    workshop_write(shop, "kernel/value.h", "#define VALUE 1\n");
    write_kernel(shop, "#include \"quiet.h\"\n" KERNEL_WITH("VALUE"));
    assert_int_equal(workshop_word(shop), 1);
    workshop_write(shop, "kernel/value.h", "#define VALUE 2\n");
    assert_int_equal(workshop_word(shop), 2);
}

static void a_header_edited_during_the_compile_is_not_trusted(void **state) {
    workshop *shop = *state;
    workshop_write(shop, "kernel/value.h", "#define VALUE 1\n");
    write_kernel(shop, "#include \"value.h\"\n" KERNEL_WITH("VALUE"));
    workshop_restart(shop,
                     "#!/bin/sh\nriscv64-unknown-elf-g++ \"$@\" || exit\n"
                     "echo '#define VALUE 2' > \"${0%/*}/kernel/value.h\"\n");
    assert_int_equal(workshop_word(shop), 1);
    assert_int_equal(workshop_word(shop), 2);
}

static void every_setting_is_part_of_the_key(void **state) {
    workshop *shop = *state;
    uint32_t argument = 1;
    tw_define define = {"DEFINED", "10"};
    tw_named_arg named = {"the name", 100};
    shop->kernel.compile_args = (tw_words){&argument, 1};
    shop->kernel.defines = &define;
    shop->kernel.defines_count = 1;
    shop->kernel.named_args = &named;
    shop->kernel.named_args_count = 1;
    write_kernel(shop, KERNEL_WITH("get_compile_time_arg_val(0) + DEFINED + "
                                   "get_named_compile_time_arg_val(\"the name\") + 1000 * noc_index"));
    assert_int_equal(workshop_word(shop), 111);
    argument = 2;
    assert_int_equal(workshop_word(shop), 112);
    define.value = "20";
    assert_int_equal(workshop_word(shop), 122);
    named.value = 200;
    assert_int_equal(workshop_word(shop), 222);
    shop->kernel.noc = 1;
    assert_int_equal(workshop_word(shop), 1222);
}

static void each_format_takes_one_run_of_the_compiler(void **state) {
    workshop *shop = *state;
    shop->format.dtype = TW_BFLOAT8_B;
    workshop_write(shop, "kernel/size.h", "constexpr uint32_t size = get_tile_size(0);\n");
    write_kernel(shop, "#include \"size.h\"\n" KERNEL_WITH("size"));
    assert_int_equal(workshop_word(shop), 1088);
    assert_int_equal(workshop_runs(shop), 1);
    shop->format.dtype = TW_FLOAT32;
    assert_int_equal(workshop_word(shop), 4096);
    assert_int_equal(workshop_runs(shop), 1);
}

static void fidelities_share_the_unpack_thread(void **state) {
    workshop *shop = *state;
    shop->kernel.kind = TW_KERNEL_COMPUTE;
    assert_int_equal(workshop_build_text(shop, "void kernel_main() {}"), TW_OK);
    const tw_built_kernel first = shop->built;
    shop->kernel.compute.fidelity = TW_LOFI;
    assert_int_equal(workshop_build(shop), TW_OK);
    assert_int_equal(shop->built.count, 3);
    assert_ptr_equal(shop->built.binaries[0], first.binaries[0]);
    assert_ptr_not_equal(shop->built.binaries[1], first.binaries[1]);
}

static void a_damaged_entry_is_built_again(void **state) {
    workshop *shop = *state;
    write_kernel(shop, KERNEL_WITH("0x12345678"));
    workshop_word(shop);
    glob_t found;
    assert_int_equal(glob(workshop_path(shop, "cache/*"), 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    size_t bytes = 0;
    char *entry = tw_read_file(found.gl_pathv[0], &bytes);
    char *word = memmem(entry, bytes, "\x78\x56\x34\x12", 4);
    assert_non_null(word);
    *word = 0;
    const size_t lengths[] = {bytes, bytes / 2, 3, 0};
    for (size_t i = 0; i < sizeof lengths / sizeof lengths[0]; i++) {
        assert_true(tw_write_file(found.gl_pathv[0], entry, lengths[i]));
        workshop_restart(shop, NULL);
        assert_int_equal(workshop_word(shop), 0x12345678);
    }
    free(entry);
    globfree(&found);
}

static void a_cache_that_cannot_be_written_only_costs_time(void **state) {
    workshop *shop = *state;
    workshop_write(shop, "cache", "a file is in the way");
    write_kernel(shop, KERNEL_WITH("9"));
    assert_int_equal(workshop_word(shop), 9);
    assert_int_equal(workshop_word(shop), 9);
    assert_int_equal(workshop_runs(shop), 1);
}

static void eight_processes_share_one_cache(void **state) {
    enum { PROCESSES = 8 };
    workshop *shop = *state;
    write_kernel(shop, KERNEL_WITH("8"));
    for (int i = 0; i < PROCESSES; i++) {
        if (fork() == 0) {
            _exit(workshop_build(shop) == TW_OK && shop->built.binaries[0]->image.data[0] == 8 ? 0 : 1);
        }
    }
    for (int i = 0; i < PROCESSES; i++) {
        int status = -1;
        wait(&status);
        assert_int_equal(status, 0);
    }
    workshop_runs(shop);
    assert_int_equal(workshop_word(shop), 8);
    assert_int_equal(workshop_runs(shop), 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, workshop_open, workshop_close)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_second_build_and_a_second_process_compile_nothing),
        TEST(edits_of_the_same_size_are_noticed_at_once),
        TEST(a_new_header_that_hides_another_is_noticed),
        TEST(a_header_that_is_only_asked_after_is_watched),
        TEST(a_new_header_may_hide_the_apis_or_a_standard_one),
        TEST(a_header_that_calls_itself_the_systems_is_watched),
        TEST(a_header_edited_during_the_compile_is_not_trusted),
        TEST(every_setting_is_part_of_the_key),
        TEST(each_format_takes_one_run_of_the_compiler),
        TEST(fidelities_share_the_unpack_thread),
        TEST(a_damaged_entry_is_built_again),
        TEST(a_cache_that_cannot_be_written_only_costs_time),
        TEST(eight_processes_share_one_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
