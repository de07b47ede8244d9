/* What the kernel compiler makes of good sources, and what it says of bad ones. */
#include <poll.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/numbers.h"
#include "base/paths.h"
#include "compiler/cache/files.h"
#include "compiler/elf_image.h"
#include "support/kernel_workshop.h"
#include "tw_abi/calls.h"

static void assert_fails(workshop *shop, const char *text, tw_status status, const char *what, const char *where) {
    assert_int_equal(workshop_build_text(shop, text), status);
    assert_contains(shop->error.message, what);
    assert_contains(shop->error.message, where);
}

static void strings_follow_the_code_and_tables_take_ram(void **state) {
    workshop *shop = *state;
    assert_int_equal(workshop_build_text(shop,
                                         "const uint32_t table[] = {3, 1, 4, 1};\nvolatile uint32_t zeroed[10];\n"
                                         "void kernel_main() { DeviceZoneScopedN(\"a zone\");\n"
                                         "zeroed[1] = table[get_arg_val<uint32_t>(0)]; }"),
                     TW_OK);
    const tw_image *image = &shop->built.binaries[0]->image;
    assert_string_equal(shop->built.binaries[0]->info.queries->string_at(&shop->built.binaries[0]->info,
                                                                         TW_CODE_BASE + image->instruction_bytes),
                        "a zone");
    assert_int_equal(image->data_bytes, 16);
    assert_memory_equal(image->data, ((uint32_t[]){3, 1, 4, 1}), 16);
    assert_int_equal(image->static_bytes, 56);
}

static void files_as_users_save_them_give_the_clean_result(void **state) {
    workshop *shop = *state;
    char source[PATH_MAX];
    workshop_write(shop, "it's \"a\" $(folder) #1/caf\xC3\xA9 b.h", "\xEF\xBB\xBF#define BASE 40\r\n");
    snprintf(source, sizeof source, "%s",
             workshop_write(shop, "it's \"a\" $(folder) #1/my kernel.cpp",
                            "\xEF\xBB\xBF// gr\xC3\xBC\xC3\x9F\r\n#include \"caf\xC3\xA9 b.h\"\r\n"
                            "volatile uint32_t word = BASE + \\\r\n  2;\r\nvoid kernel_main() { word = word + 1; }"));
    shop->kernel.source = source;
    assert_int_equal(workshop_word(shop), 42);
    assert_string_equal(tw_source_lines_text(shop->built.binaries[0]->info.lines, source, 1), "// gr\xC3\xBC\xC3\x9F");
    assert_string_equal(tw_source_lines_text(shop->built.binaries[0]->info.lines, source, 4), "  2;");
    workshop_restart(shop, NULL);
    assert_int_equal(workshop_word(shop), 42);
    assert_int_equal(workshop_runs(shop), 1);
}

static void defines_reach_the_kernel_as_text(void **state) {
    workshop *shop = *state;
    const tw_define defines[] = {
        {"TEXT", "\"$(exit 1) `a` 'b' \\\"c\\\"\""}, {"TWICE(x)", "(2 *\n(x))"}, {"UNUSED", "ends in \\"}, {"N", "3"}};
    shop->kernel.defines = defines;
    shop->kernel.defines_count = TW_COUNT_OF(defines);
    shop->kernel.source = KERNEL_WITH("TWICE(N) * 100 + sizeof TEXT");
    shop->kernel.source_is_text = true;
    assert_int_equal(workshop_word(shop), 600 + sizeof "$(exit 1) `a` 'b' \"c\"");

    shop->kernel.defines = &(tw_define){"A\n#include <x>", ""};
    shop->kernel.defines_count = 1;
    assert_int_equal(workshop_build(shop), TW_ERROR_ARGUMENT);
    assert_contains(shop->error.message, "is not a macro's name");
}

static void the_standard_library_is_there_without_an_include(void **state) {
    workshop *shop = *state;
    shop->kernel.source = "static_assert(std::is_same_v<uint32_t, unsigned long>);\n" KERNEL_WITH(
        "std::max(std::get<1>(std::tuple{1, 6}), 4)");
    shop->kernel.source_is_text = true;
    assert_int_equal(workshop_word(shop), 6);
}

static void a_named_argument_may_be_looked_up_while_the_kernel_runs(void **state) {
    workshop *shop = *state;
    shop->kernel.named_args = (tw_named_arg[]){{"left", 1}, {"right", 2}};
    shop->kernel.named_args_count = 2;
    assert_int_equal(workshop_build_text(shop,
                                         "void kernel_main() { cb_pop_front(get_named_compile_time_arg_val("
                                         "get_arg_val<uint32_t>(0) ? \"left\" : \"right\"), 1); }"),
                     TW_OK);
    assert_fails(shop, "\nconstexpr auto n = get_named_compile_time_arg_val(\"lift\"); void kernel_main() {}",
                 TW_ERROR_COMPILE, "no_compile_time_argument_of_this_name", ".cpp:2");
}

static void a_relative_path_is_found_under_the_kernel_path(void **state) {
    workshop *shop = *state;
    workshop_write(shop, "ops/found.cpp", KERNEL_WITH("3"));
    shop->kernel.source = "ops/found.cpp";
    assert_int_equal(workshop_build(shop), TW_ERROR_ARGUMENT);
    assert_contains(shop->error.message, "ops/found.cpp does not exist");
    setenv("TT_METAL_KERNEL_PATH", shop->folder, 1);
    assert_int_equal(workshop_word(shop), 3);
    unsetenv("TT_METAL_KERNEL_PATH");
}

static void errors_give_the_authors_line(void **state) {
    workshop *shop = *state;
    assert_fails(shop, "void kernel_main() {\n    no_such_call();\n}", TW_ERROR_COMPILE, "no_such_call",
                 ".cpp:2:5: error");
    assert_null(strstr(shop->error.message, "/tmp/tilewright-"));
    assert_fails(shop, "void lost();\nvoid kernel_main() {\n lost(); }", TW_ERROR_COMPILE, "lost()", ".cpp:3");
    assert_fails(shop, "\nconstexpr auto n = get_compile_time_arg_val(0); void kernel_main() {}", TW_ERROR_COMPILE,
                 "fewer compile-time arguments", ".cpp:2");
}

static void an_error_gives_the_true_path_of_a_precompiled_header(void **state) {
    workshop *shop = *state;
    assert_fails(shop, "void kernel_main() {\n noc_async_read_barrier(0, 0); }", TW_ERROR_COMPILE, ".cpp:2",
                 "/device/tw_device/dataflow/transfers.h:");
    assert_contains(shop->error.message, tw_device_directory());
}

static void a_use_is_refused_and_a_mention_is_not(void **state) {
    workshop *shop = *state;
#define HELPER \
    "#include \"api/remote_circular_buffer.h\"\nvoid helper() { experimental::remote_cb_pop_front(31, 1); }\n"
    assert_int_equal(workshop_build_text(shop, HELPER "void kernel_main() { if (noc_index) helper(); }"), TW_OK);
    assert_fails(shop, HELPER "void kernel_main() { helper(); }", TW_ERROR_NOT_MODELLED,
                 "remote_cb_pop_front is not modelled", ".cpp:2\n    called from");
    assert_fails(shop, "void kernel_main() {\n TTI_SETC16(0, 0); }", TW_ERROR_NOT_MODELLED,
                 "TTI_SETC16, which is not modelled", ".cpp:2");
    assert_fails(shop, "void kernel_main() {\n *(volatile float*)64 = __builtin_expl(get_arg_val<float>(0)); }",
                 TW_ERROR_NOT_MODELLED, "expl, which is not modelled", ".cpp:2");
    assert_fails(shop, "\n\n#include \"api/socket_api.h\"", TW_ERROR_NOT_MODELLED, "api/socket_api.h", ".cpp:3");
}

/* GCC passes over one in silence, and every build is then slower. With -H it marks one that it takes. */
static void each_thread_takes_a_precompiled_header(void **state) {
    workshop *shop = *state;
    workshop_restart(shop, "#!/bin/sh\nriscv64-unknown-elf-g++ -H \"$@\" 2>&1 | grep -c '^! .*gch$'\n");
    assert_int_equal(workshop_build_text(shop, KERNEL_WITH("1")), TW_OK);
    shop->kernel.kind = TW_KERNEL_COMPUTE;
    assert_int_equal(workshop_build(shop), TW_OK);
    assert_int_equal(shop->built.count, 3);
}

static void kernels_build_without_their_precompiled_headers(void **state) {
    workshop *shop = *state;
    workshop_restart(shop, "#!/bin/bash\nexec riscv64-unknown-elf-g++ \"${@/%precompiled/none}\"\n");
    assert_int_equal(workshop_build_text(shop, KERNEL_WITH("noc_index + 5")), TW_OK);
    assert_int_equal(workshop_word(shop), 5);
    shop->kernel.kind = TW_KERNEL_COMPUTE;
    assert_int_equal(workshop_build_text(shop, KERNEL_WITH("DST_ACCUM_MODE")), TW_OK);
}

static void faults_of_this_computer_are_named(void **state) {
    workshop *shop = *state;
    const char *const text = KERNEL_WITH("1");
    workshop_restart(shop, "#!/bin/sh\nkill -9 $$\n");
    assert_fails(shop, text, TW_ERROR_SYSTEM, "killed", ".cpp");
    workshop_restart(shop, "#!/bin/sh\necho 'as: No space left on device' >&2; exit 1\n");
    assert_fails(shop, text, TW_ERROR_SYSTEM, "lacks the room", "No space left");
    workshop_restart(shop,
                     "#!/bin/bash\nset -- \"${@/%precompiled/none}\"\n"
                     "exec riscv64-unknown-elf-g++ \"${@/#-idirafter*/-w}\"\n");
    assert_fails(shop, text, TW_ERROR_SYSTEM, "lacks its libraries", "libstdc++-12-dev-riscv64-cross");
    workshop_restart(shop, "#!/bin/sh\nexec cc \"$@\"\n");
    assert_fails(shop, text, TW_ERROR_SYSTEM, "no g++ for RISC-V", "apt-get install gcc-riscv64-unknown-elf");

    workshop_restart(shop, NULL);
    setenv("TMPDIR", workshop_path(shop, "absent"), 1);
    assert_fails(shop, text, TW_ERROR_SYSTEM, "TMPDIR", "absent");
    unsetenv("TMPDIR");
    assert_int_equal(workshop_word(shop), 1);

    tw_compiler_destroy(shop->compiler);
    assert_int_equal(tw_compiler_create(tw_chip_spec_at(0), "no-such-g++", &shop->compiler, NULL), TW_OK);
    assert_fails(shop, text, TW_ERROR_SYSTEM, "no-such-g++", "apt-get install gcc-riscv64-unknown-elf");
}

static volatile sig_atomic_t interrupted;

static void interrupt(int signal_number) { interrupted = signal_number; }

static void an_interrupt_ends_a_compiler_that_hangs(void **state) {
    workshop *shop = *state;
    workshop_restart(shop, "#!/bin/sh\nkill -USR1 $PPID; sleep 1000\n");
    tw_compiler_watch(shop->compiler, &interrupted);
    signal(SIGUSR1, interrupt);
    assert_int_equal(workshop_build_text(shop, KERNEL_WITH("1")), TW_ERROR_INTERRUPTED);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

static void no_compiler_outlives_a_process_that_is_killed(void **state) {
    workshop *shop = *state;
    static const int signals[] = {SIGTERM, SIGHUP, SIGKILL};
    for (size_t i = 0; i < TW_COUNT_OF(signals); i++) {
        /* Every process of the build inherits this pipe, so it closes only when the last has gone. */
        int alive[2];
        char script[256];
        assert_int_equal(pipe(alive), 0);
        snprintf(script, sizeof script, "#!/bin/bash\nsleep 100 &\nprintf %%s \"$TMPDIR\" >&%d\nkill -%d $PPID\nwait\n",
                 alive[1], signals[i]);
        workshop_restart(shop, script);
        const pid_t child = fork();
        if (child == 0) {
            signal(signals[i], SIG_DFL);
            _exit(workshop_build_text(shop, KERNEL_WITH("1")));
        }
        close(alive[1]);
        int status = 0;
        waitpid(child, &status, 0);
        assert_int_equal(WTERMSIG(status), signals[i]);
        char temporary[PATH_MAX] = "";
        assert_true(read(alive[0], temporary, sizeof temporary - 1) > 0);
        struct pollfd closed = {.fd = alive[0]};
        assert_int_equal(poll(&closed, 1, 30000), 1);
        assert_int_equal(access(temporary, F_OK), -1);
        close(alive[0]);
    }
}

static void an_oversized_source_is_refused_before_it_is_compiled(void **state) {
    workshop *shop = *state;
    shop->kernel.source = workshop_write(shop, "huge.cpp", "");
    assert_int_equal(truncate(shop->kernel.source, TW_MAX_SOURCE_BYTES + 1), 0);
    assert_int_equal(workshop_build(shop), TW_ERROR_ARGUMENT);
    assert_contains(shop->error.message, "over 16 MiB");
}

/* The author's lines of a call, innermost first, as the digits of a number. */
static uint32_t lines_of(tw_source_lines *lines, uint32_t pc) {
    tw_source_place places[16];
    const size_t count = tw_source_lines_find(lines, pc, places, TW_COUNT_OF(places));
    uint32_t digits = 0;
    for (size_t i = 0; i < count; i++) {
        digits = places[i].is_api ? digits : 10 * digits + places[i].line;
    }
    return digits;
}

static void identical_calls_keep_their_own_lines(void **state) {
    workshop *shop = *state;
    assert_int_equal(workshop_build_text(shop,
                                         "inline void push() { cb_push_back(0, 1); }\n"
                                         "void kernel_main() {\n"
                                         "    auto twice_removed = [] { push(); };\n"
                                         "    if (get_arg_val<uint32_t>(0)) { cb_wait_front(0, 1);\n"
                                         "        push();\n"
                                         "    } else { cb_wait_front(0, 2);\n"
                                         "        twice_removed(); }}\n"),
                     TW_OK);
    const tw_image *image = &shop->built.binaries[0]->image;
    const uint32_t push[] = {TW_CALL_CB_PUSH << 20 | 0x13, 0x73};
    uint32_t found[2] = {0};
    size_t count = 0;
    for (uint32_t at = 0; at + sizeof push <= image->instruction_bytes; at += 4) {
        if (memcmp(image->code + at, push, sizeof push) == 0) {
            found[count++ % 2] = lines_of(shop->built.binaries[0]->info.lines, TW_CODE_BASE + at + 4);
        }
    }
    assert_int_equal(count, 2);
    assert_int_equal(tw_min(found[0], found[1]), 15);
    assert_int_equal(tw_max(found[0], found[1]), 137);
}

static void a_damaged_elf_file_is_refused_or_lies_within_its_bytes(void **state) {
    workshop *shop = *state;
    workshop_restart(shop,
                     "#!/bin/sh\nriscv64-unknown-elf-g++ \"$@\" || exit\nfor last; do :; done\n"
                     "cp \"$last\" \"$0.elf\"\n");
    assert_int_equal(workshop_build_text(shop, KERNEL_WITH("1")), TW_OK);
    size_t bytes = 0;
    char *sound = tw_read_file(workshop_path(shop, "stand-in.elf"), &bytes);
    char *damaged = malloc(bytes);
    uint64_t seed = 1;
    unsigned refused = 0;
    for (int round = 0; round < 3000; round++) {
        memcpy(damaged, sound, bytes);
        for (int i = 0; i < 8; i++) {
            damaged[bytes - 1 - tw_random(&seed) % (i % 2 ? 600 : bytes)] = (char)tw_random(&seed);
        }
        tw_elf_image read;
        if (tw_elf_image_read(damaged, bytes, &read, NULL) != TW_OK) {
            refused++;
            continue;
        }
        assert_true((const char *)read.image.code + read.image.code_bytes <= damaged + bytes);
        assert_true((const char *)read.image.data + read.image.data_bytes <= damaged + bytes);
    }
    assert_in_range(refused, 1, 2999);
    free(damaged);
    free(sound);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, workshop_open, workshop_close)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(strings_follow_the_code_and_tables_take_ram),
        TEST(files_as_users_save_them_give_the_clean_result),
        TEST(defines_reach_the_kernel_as_text),
        TEST(the_standard_library_is_there_without_an_include),
        TEST(a_named_argument_may_be_looked_up_while_the_kernel_runs),
        TEST(a_relative_path_is_found_under_the_kernel_path),
        TEST(errors_give_the_authors_line),
        TEST(an_error_gives_the_true_path_of_a_precompiled_header),
        TEST(a_use_is_refused_and_a_mention_is_not),
        TEST(each_thread_takes_a_precompiled_header),
        TEST(kernels_build_without_their_precompiled_headers),
        TEST(faults_of_this_computer_are_named),
        TEST(an_interrupt_ends_a_compiler_that_hangs),
        TEST(no_compiler_outlives_a_process_that_is_killed),
        TEST(an_oversized_source_is_refused_before_it_is_compiled),
        TEST(identical_calls_keep_their_own_lines),
        TEST(a_damaged_elf_file_is_refused_or_lies_within_its_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
