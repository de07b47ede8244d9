#include "support/false_compiler.h"

#include <string.h>

#include "compiler/cache/files.h"
#include "compiler/processes.h"
#include "support/harness.h"

elf_file compiler_output;
static bool is_real;

static const char *output_of(const tw_process *process) {
    char *const *word = process->command;
    while (strcmp(*word, "-o") != 0) {
        word++;
    }
    return word[1];
}

tw_status __real_tw_processes_run(tw_process *const *processes, size_t count, const char *directory,
                                  const volatile sig_atomic_t *interrupted, tw_error *error);

/* The linker sends the library's call this way. No list of includes is written, so the cache keeps nothing. */
tw_status __wrap_tw_processes_run(tw_process *const *processes, size_t count, const char *directory,
                                  const volatile sig_atomic_t *interrupted, tw_error *error) {
    if (is_real) {
        const tw_status status = __real_tw_processes_run(processes, count, directory, interrupted, error);
        compiler_output.bytes = tw_read_file(output_of(processes[0]), &compiler_output.count);
        return status;
    }
    for (size_t i = 0; i < count; i++) {
        REQUIRE(tw_write_file(output_of(processes[i]), compiler_output.bytes, compiler_output.count));
        REQUIRE(TW_LIST_RESERVE(&processes[i]->output, 1));
        processes[i]->output.items[0] = '\0';
        processes[i]->end = TW_PROCESS_SUCCEEDED;
    }
    return TW_OK;
}

elf_file really_compile(const char *text) {
    const tw_kernel kernel = {.source = text, .source_is_text = true, .cores.count = 1};
    tw_device *device = NULL;
    REQUIRE(succeeds(tw_device_open(&(tw_options){0}, &device, &said)));
    is_real = true;
    compiler_output.bytes = NULL;
    tw_device_launch(device, &(tw_program){.kernels = &kernel, .kernels_count = 1}, &said);
    is_real = false;
    tw_device_close(device);
    REQUIRE(compiler_output.bytes);
    return compiler_output;
}
