#include "compiler/batch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "compiler/cache/includes.h"
#include "compiler/diagnosis.h"
#include "compiler/output.h"
#include "compiler/prelude.h"

static tw_status cannot_write(const char *path, tw_error *error) {
    return tw_fail(error, TW_ERROR_SYSTEM, "cannot write %s to compile a kernel: %s. TMPDIR chooses the folder", path,
                   strerror(errno));
}

static tw_status prepare(const tw_batch *self, size_t index, tw_error *error) {
    tw_build *build = self->builds[index];
    const tw_request *request = build->request;
    const tw_kernel *kernel = request->kernel;
    tw_arena *arena = self->arena;
    build->files = (tw_build_files){
        .directory = self->directory,
        .prelude = tw_arena_format(arena, "%s/prelude_%zu.h", self->directory, index),
        .source = kernel->source_is_text ? tw_arena_format(arena, "%s%s", self->directory, strrchr(request->path, '/'))
                                         : request->path,
        .rules = tw_arena_format(arena, "%s/%zu.d", self->directory, index),
        .elf = tw_arena_format(arena, "%s/%zu.elf", self->directory, index),
    };
    build->process.command = tw_toolchain_command(self->toolchain, request, build->thread, &build->files, arena);
    if (arena->failed) {
        return tw_out_of_memory(error);
    }
    if (kernel->source_is_text && !tw_write_file(build->files.source, kernel->source, strlen(kernel->source))) {
        return cannot_write(build->files.source, error);
    }
    return tw_prelude_write(build->files.prelude, request, build->thread) ? TW_OK
                                                                          : cannot_write(build->files.prelude, error);
}

static tw_status compile_all(const tw_batch *self, tw_error *error) {
    tw_process **due = TW_ARENA_NEW(self->arena, tw_process *, self->count);
    if (!due) {
        return tw_out_of_memory(error);
    }
    for (size_t i = 0; i < self->count; i++) {
        TW_TRY(prepare(self, i, error));
        /* A math thread takes longest, so it starts first. */
        const size_t place = self->builds[i]->thread == TW_MATH ? 0 : i;
        due[i] = due[place];
        due[place] = &self->builds[i]->process;
    }
    return tw_processes_run(due, self->count, self->directory, self->interrupted, error);
}

static bool changed_since(const tw_dependencies *list, int64_t start) {
    const int64_t now = tw_clock_nanoseconds(CLOCK_REALTIME);
    for (size_t i = 0; i < list->count; i++) {
        const int64_t changed = tw_nanoseconds(list->items[i].file->seen.st_ctim);
        if (changed >= start && changed <= now) {
            return true;
        }
    }
    return false;
}

static tw_status collect(tw_build *build, int64_t start, tw_files *files, tw_error *error) {
    tw_cache_entry *result = &build->result;
    char *output = tw_output_renamed(result->output, build->files.directory);
    if (!output) {
        return tw_out_of_memory(error);
    }
    free(result->output);
    result->output = build->process.output.items = output;
    if (build->process.end != TW_PROCESS_SUCCEEDED || tw_output_has_errors(result->output)) {
        return tw_diagnose_failure(build->request, build->thread, &build->process, error);
    }
    result->contents = tw_read_file(build->files.elf, &result->bytes);
    if (!result->contents) {
        return tw_fail(error, TW_ERROR_SYSTEM, "cannot read what %s made of %s: %s", build->process.command[0],
                       build->request->path, strerror(errno));
    }
    /* A file that was cut short must not reach the cache, where it would fail every later launch. */
    tw_elf_image elf;
    TW_TRY(tw_elf_image_read(result->contents, result->bytes, &elf, error));
    build->can_be_kept = tw_includes_list(build->request, &build->files, files, &result->dependencies) &&
                         !changed_since(&result->dependencies, start);
    return TW_OK;
}

/* opendir would need memory, which may just have run out. */
static void remove_directory(const char *path) {
    const int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct dirent64 entries[16];
    for (ssize_t bytes = 0; directory >= 0 && (bytes = getdents64(directory, entries, sizeof entries)) > 0;) {
        for (ssize_t done = 0; done < bytes;) {
            const struct dirent64 *entry = (const void *)((const char *)entries + done);
            unlinkat(directory, entry->d_name, 0);
            done += entry->d_reclen;
        }
    }
    if (directory >= 0) {
        close(directory);
    }
    rmdir(path);
}

tw_status tw_batch_run(tw_batch *batch, tw_error *error) {
    const char *temporary = getenv("TMPDIR");
    batch->directory =
        tw_arena_format(batch->arena, "%s/tilewright-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
    if (!batch->directory) {
        return tw_out_of_memory(error);
    }
    if (!mkdtemp(batch->directory)) {
        return cannot_write(batch->directory, error);
    }
    const int64_t start = tw_clock_nanoseconds(CLOCK_REALTIME);
    const tw_status ran = compile_all(batch, error);
    for (size_t i = 0; i < batch->count; i++) {
        batch->builds[i]->result.output = batch->builds[i]->process.output.items;
    }
    tw_status status = ran;
    batch->files->round++;
    for (size_t i = 0; ran == TW_OK && i < batch->count; i++) {
        const tw_status collected = collect(batch->builds[i], start, batch->files, status == TW_OK ? error : NULL);
        status = status == TW_OK ? collected : status;
    }
    remove_directory(batch->directory);
    return status;
}
